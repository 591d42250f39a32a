//! The order in which the lessons are to be read.

/// A group of lessons on one topic.
pub struct Chapter {
    #[cfg_attr(not(feature = "gui"), expect(dead_code, reason = "only the window shows chapters"))]
    pub title: &'static str,
    /// The names of its lessons. The lesson `NAME` is the file `scenarios/NAME.json`.
    pub lessons: &'static [&'static str],
}

pub const CHAPTERS: &[Chapter] = &[
    Chapter {
        title: "Lanes and waves",
        lessons: &[
            "lanes",
            "divergence",
            "vote_and_ballot",
            "broadcast",
            "shuffle",
            "shuffle_up_down",
            "xor_and_rotate",
            "quads",
        ],
    },
    Chapter { title: "Reductions", lessons: &["tree_reduction", "butterfly_reduction"] },
    Chapter { title: "Prefix sums", lessons: &["prefix_sum", "hillis_steele", "sklansky", "masked_scan"] },
    Chapter { title: "Beyond one wave", lessons: &["blelloch", "two_level_scan", "look_back"] },
    Chapter { title: "Several items per lane", lessons: &["items_inclusive", "items_exclusive", "items_reduction"] },
    Chapter {
        title: "Partitions",
        lessons: &[
            "match",
            "multi_prefix_sum",
            "uneven_parts",
            "scattered_parts",
            "partitioned_scan",
            "uneven_parts_slang",
            "scattered_parts_slang",
        ],
    },
    Chapter { title: "Packing and sorting", lessons: &["compaction", "aggregated_atomics", "bitonic_sort"] },
    Chapter { title: "Radix sort", lessons: &["radix_split", "radix_sort", "radix_tiles", "radix_match"] },
    Chapter {
        title: "Bug hunts",
        lessons: &[
            "assumed_wave_size",
            "assumed_wave_size_mended",
            "short_ballot",
            "short_ballot_mended",
            "inactive_lane",
            "inactive_lane_mended",
            "missing_barrier",
            "missing_barrier_mended",
            "lockstep",
            "lockstep_mended",
        ],
    },
];
