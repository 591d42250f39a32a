//! The order of the course.

/// Some lessons on one topic, and the exercises that follow them.
pub struct Chapter {
    #[cfg_attr(not(feature = "cli"), expect(dead_code, reason = "the library has no use for chapters"))]
    pub title: &'static str,
    /// The lesson `NAME` is the file `scenarios/NAME.json`.
    pub lessons: &'static [&'static str],
    /// The exercise `NAME` is the file `exercises/NAME.json`.
    pub exercises: &'static [&'static str],
}

impl Chapter {
    /// Its lessons, and then its exercises.
    pub fn names(&self) -> impl Iterator<Item = &'static str> + Clone + use<> {
        self.lessons.iter().chain(self.exercises).copied()
    }
}

pub const CHAPTERS: &[Chapter] = &[
    Chapter {
        title: "Lanes and waves",
        lessons: &["lanes", "divergence", "vote_and_ballot"],
        exercises: &["first_ballot", "count_votes"],
    },
    Chapter {
        title: "Shuffles",
        lessons: &["broadcast", "shuffle", "shuffle_up_down", "xor_and_rotate", "quads"],
        exercises: &["reverse_lanes", "differences"],
    },
    Chapter {
        title: "Reductions",
        lessons: &["tree_reduction", "butterfly_reduction"],
        exercises: &["butterfly_max", "first_minimum"],
    },
    Chapter {
        title: "Prefix sums",
        lessons: &["prefix_sum", "hillis_steele", "sklansky"],
        exercises: &["running_max", "segmented_scan"],
    },
    Chapter {
        title: "Beyond one wave",
        lessons: &["two_level_scan", "masked_scan", "masked_scan_holes", "blelloch"],
        exercises: &["workgroup_sum", "fix_the_scan"],
    },
    Chapter {
        title: "Several items per lane",
        lessons: &["items_inclusive", "items_exclusive", "items_reduction"],
        exercises: &["four_per_lane"],
    },
    Chapter {
        title: "Packing and sorting",
        lessons: &["compaction", "aggregated_atomics", "bitonic_sort"],
        exercises: &["keep_evens", "fix_the_append"],
    },
    Chapter { title: "Beyond one workgroup", lessons: &["look_back", "look_back_fallback"], exercises: &[] },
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
        exercises: &["rank_among_equals"],
    },
    Chapter {
        title: "Memory",
        lessons: &["coalescing", "bank_conflicts", "bank_padding", "texture_reduction"],
        exercises: &["fix_the_transpose"],
    },
    Chapter {
        title: "Floats and matrices",
        lessons: &["stable_softmax", "cooperative_matrix"],
        exercises: &["log_sum_exp"],
    },
    Chapter {
        title: "Radix sort",
        lessons: &["radix_split", "radix_match", "radix_sort", "radix_tiles"],
        exercises: &["split_by_bit", "radix_pass"],
    },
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
        exercises: &["fix_the_ballot"],
    },
];
