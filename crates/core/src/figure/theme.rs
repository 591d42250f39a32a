//! Colours, named by role. No other file has a colour of its own.

/// Red, green, blue and opacity.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Color(pub [u8; 4]);

const fn rgb(hex: u32) -> Color {
    Color([(hex >> 16) as u8, (hex >> 8) as u8, hex as u8, 255])
}

impl Color {
    pub const CLEAR: Self = Self([0; 4]);

    pub fn towards(self, other: Self, share: f32) -> Self {
        Self(std::array::from_fn(|i| {
            (f32::from(self.0[i]) * (1.0 - share) + f32::from(other.0[i]) * share).round() as u8
        }))
    }

    pub fn faded(self, opacity: f32) -> Self {
        Self([self.0[0], self.0[1], self.0[2], (f32::from(self.0[3]) * opacity) as u8])
    }
}

#[derive(Debug, PartialEq)]
pub struct Theme {
    pub dark: bool,
    pub canvas: Color,
    pub panel: Color,
    pub control: Color,
    pub control_hovered: Color,
    pub border: Color,
    /// Behind every other four lanes. The background shows through it.
    pub band: Color,
    pub text: Color,
    pub text_dim: Color,
    pub text_faint: Color,
    pub accent: Color,
    pub current_line: Color,
    /// The ends of the scale of values.
    pub cell_low: Color,
    pub cell_high: Color,
    pub lane_inactive: Color,
    pub lane_unchanged: Color,
    pub undefined: Color,
    pub arrow: Color,
    pub origin: Color,
    pub good: Color,
    pub bad: Color,
    pub warning: Color,
    pub keyword: Color,
    pub number: Color,
    pub wave_call: Color,
    pub comment: Color,
}

/// Okabe and Ito's colours, which colour-blind readers tell apart. A letter or digit always goes with them.
/// The blues come late, since plain cells are blue.
const GROUPS: [Color; 8] = [
    rgb(0xe69f00),
    rgb(0x009e73),
    rgb(0xcc79a7),
    rgb(0x0072b2),
    rgb(0xd55e00),
    rgb(0x56b4e9),
    rgb(0xf0e442),
    rgb(0x999999),
];

impl Theme {
    pub const DARK: Self = Self {
        dark: true,
        canvas: rgb(0x15171c),
        panel: rgb(0x1c1f26),
        control: rgb(0x292d36),
        control_hovered: rgb(0x383e4b),
        border: rgb(0x2e333d),
        band: Color([0x99, 0xa1, 0xb0, 9]),
        text: rgb(0xe4e7ec),
        text_dim: rgb(0x99a1b0),
        text_faint: rgb(0x6d7584),
        accent: rgb(0x5aa7ff),
        current_line: rgb(0x213450),
        cell_low: rgb(0x22334a),
        cell_high: rgb(0x246b86),
        lane_inactive: rgb(0x30353f),
        lane_unchanged: rgb(0x1b222d),
        undefined: rgb(0xd9a441),
        arrow: rgb(0x68718a),
        origin: rgb(0xffd166),
        good: rgb(0x4cc9a0),
        bad: rgb(0xff7a66),
        warning: rgb(0xe6b34d),
        keyword: rgb(0xb8a1f2),
        number: rgb(0xe8b787),
        wave_call: rgb(0x6cc4ff),
        comment: rgb(0x7f8999),
    };

    pub const LIGHT: Self = Self {
        dark: false,
        canvas: rgb(0xffffff),
        panel: rgb(0xf5f6f8),
        control: rgb(0xe5e8ed),
        control_hovered: rgb(0xd5dae2),
        border: rgb(0xd9dde3),
        band: Color([0x56, 0x5f, 0x7e, 11]),
        text: rgb(0x1b2029),
        text_dim: rgb(0x565f6e),
        text_faint: rgb(0x838b98),
        accent: rgb(0x1a6fd6),
        current_line: rgb(0xd8e8fc),
        cell_low: rgb(0xe2edf9),
        cell_high: rgb(0x8cc5e3),
        lane_inactive: rgb(0xc9ced6),
        lane_unchanged: rgb(0xf1f3f6),
        undefined: rgb(0x9a6500),
        arrow: rgb(0x8690a3),
        origin: rgb(0xc26a00),
        good: rgb(0x00785a),
        bad: rgb(0xc7361c),
        warning: rgb(0x9a6500),
        keyword: rgb(0x6f42c1),
        number: rgb(0xa24d00),
        wave_call: rgb(0x0060b8),
        comment: rgb(0x6f7885),
    };

    pub fn of(dark: bool) -> &'static Self {
        if dark { &Self::DARK } else { &Self::LIGHT }
    }

    /// For the lines and bars of a partition or a digit.
    pub fn group(&self, index: usize) -> Color {
        GROUPS[index % GROUPS.len()].towards(self.text, if index / GROUPS.len() % 2 == 1 { 0.35 } else { 0.0 })
    }

    /// For its cells, which have text on them.
    pub fn group_fill(&self, index: usize) -> Color {
        let depth = if index / GROUPS.len() % 2 == 1 { 0.24 } else { 0.45 };
        self.canvas.towards(GROUPS[index % GROUPS.len()], depth)
    }
}
