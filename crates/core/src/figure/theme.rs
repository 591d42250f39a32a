//! Colours, named by role. No other file has a colour of its own.

/// A colour in sRGB. The alpha is not premultiplied, and 255 is opaque.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Color {
    pub red: u8,
    pub green: u8,
    pub blue: u8,
    pub alpha: u8,
}

/// The opaque colour that CSS writes as `#rrggbb`.
const fn rgb(hex: u32) -> Color {
    let [_, red, green, blue] = hex.to_be_bytes();
    Color { red, green, blue, alpha: u8::MAX }
}

const fn grey(level: u8) -> Color {
    Color { red: level, green: level, blue: level, alpha: u8::MAX }
}

impl Color {
    pub const CLEAR: Self = Self { red: 0, green: 0, blue: 0, alpha: 0 };

    /// A mix of two colours: this one if `fraction` is 0, and the other if it is 1.
    pub fn towards(self, other: Self, fraction: f32) -> Self {
        let mix = |from: u8, to: u8| (f32::from(from) * (1.0 - fraction) + f32::from(to) * fraction).round() as u8;
        Self {
            red: mix(self.red, other.red),
            green: mix(self.green, other.green),
            blue: mix(self.blue, other.blue),
            alpha: mix(self.alpha, other.alpha),
        }
    }

    /// The same colour, with its alpha multiplied by `opacity`.
    pub fn faded(self, opacity: f32) -> Self {
        Self { alpha: (f32::from(self.alpha) * opacity) as u8, ..self }
    }
}

/// The colours of the window and of pictures.
#[derive(Debug, PartialEq)]
pub struct Theme {
    pub dark: bool,

    /// The background of figures.
    pub canvas: Color,
    /// The background of the panels around them.
    pub panel: Color,
    /// The background of buttons and fields.
    pub control: Color,
    pub control_hovered: Color,
    pub border: Color,
    /// The stripe behind every other four lanes. The background shows through it.
    pub stripe: Color,

    pub text: Color,
    pub text_dim: Color,
    pub text_faint: Color,
    /// Whatever belongs to the current step, such as its frame and its arrows.
    pub accent: Color,
    /// The background of the current line of source, and of the variable that it set.
    pub current_line: Color,

    /// The cell with the smallest value of its row.
    pub cell_low: Color,
    /// The cell with the largest value of its row.
    pub cell_high: Color,
    /// The outline of an inactive lane's cell.
    pub lane_inactive: Color,
    /// The cell of an inactive lane that keeps an earlier value.
    pub lane_unchanged: Color,
    /// An undefined value that is used.
    pub undefined: Color,
    /// A NaN or an infinity.
    pub not_finite: Color,
    /// The arrows of steps other than the current one.
    pub arrow: Color,
    /// The values that the selected value was computed from, and their arrows.
    pub origin: Color,

    /// A check that passed.
    pub good: Color,
    /// An error, and the lanes at fault.
    pub bad: Color,
    pub warning: Color,

    // Syntax highlighting.
    pub keyword: Color,
    pub number: Color,
    /// The call of a wave operation, an atomic or a barrier.
    pub wave_call: Color,
    pub comment: Color,

    /// The colours of groups, which are the parts of a partition or the digits of a sort.
    groups: [Color; 8],
    /// The colours of places, from the first lane or element to the last.
    spectrum: [Color; 6],
}

/// These are Okabe and Ito's colours, which colour-blind readers can tell apart. A letter or digit always goes with one.
/// The blues come late, since plain cells are blue.
const GROUP_COLORS: [Color; 8] = [
    rgb(0xe69f00),
    rgb(0x009e73),
    rgb(0xcc79a7),
    rgb(0x0072b2),
    rgb(0xd55e00),
    rgb(0x56b4e9),
    rgb(0xf0e442),
    rgb(0x999999),
];

const SPECTRUM: [Color; 6] = [rgb(0x8f62f0), rgb(0x2f86f0), rgb(0x12b5a5), rgb(0x7cbf2e), rgb(0xeaa416), rgb(0xe8557f)];

/// How far a coloured fill goes from the background to its colour. Text must stay readable on it.
const FILL_STRENGTH: f32 = 0.45;

impl Theme {
    pub const DARK: Self = Self {
        dark: true,
        canvas: rgb(0x15171c),
        panel: rgb(0x1c1f26),
        control: rgb(0x292d36),
        control_hovered: rgb(0x383e4b),
        border: rgb(0x2e333d),
        stripe: Color { alpha: 9, ..rgb(0x99a1b0) },
        text: rgb(0xe4e7ec),
        text_dim: rgb(0x99a1b0),
        text_faint: rgb(0x7f8898),
        accent: rgb(0x5aa7ff),
        current_line: rgb(0x213450),
        cell_low: rgb(0x22364f),
        cell_high: rgb(0x30609a),
        lane_inactive: rgb(0x30353f),
        lane_unchanged: rgb(0x1d2129),
        undefined: rgb(0xff9d7a),
        not_finite: rgb(0xf29be4),
        arrow: rgb(0x68718a),
        origin: rgb(0xffd166),
        good: rgb(0x4cc9a0),
        bad: rgb(0xff7a66),
        warning: rgb(0xe6b34d),
        keyword: rgb(0xb8a1f2),
        number: rgb(0xe8b787),
        wave_call: rgb(0x6cc4ff),
        comment: rgb(0x7f8999),
        groups: GROUP_COLORS,
        spectrum: SPECTRUM,
    };

    pub const LIGHT: Self = Self {
        dark: false,
        canvas: rgb(0xffffff),
        panel: rgb(0xf5f6f8),
        control: rgb(0xe5e8ed),
        control_hovered: rgb(0xd5dae2),
        border: rgb(0xd9dde3),
        stripe: Color { alpha: 11, ..rgb(0x565f7e) },
        text: rgb(0x1b2029),
        text_dim: rgb(0x565f6e),
        text_faint: rgb(0x6c7583),
        accent: rgb(0x1a6fd6),
        current_line: rgb(0xd8e8fc),
        cell_low: rgb(0xe3eefa),
        cell_high: rgb(0x98c3ee),
        lane_inactive: rgb(0xc9ced6),
        lane_unchanged: rgb(0xf1f3f6),
        undefined: rgb(0xa8380f),
        not_finite: rgb(0x961a85),
        arrow: rgb(0x8690a3),
        origin: rgb(0xc26a00),
        good: rgb(0x00785a),
        bad: rgb(0xc7361c),
        warning: rgb(0x9a6500),
        keyword: rgb(0x6f42c1),
        number: rgb(0xa24d00),
        wave_call: rgb(0x0060b8),
        comment: rgb(0x6f7885),
        groups: GROUP_COLORS,
        spectrum: SPECTRUM,
    };

    /// For print without colour. Whatever differs in hue in the other themes differs in lightness here.
    pub const PRINT: Self = Self {
        dark: false,
        canvas: grey(255),
        panel: grey(246),
        control: grey(230),
        control_hovered: grey(215),
        border: grey(205),
        stripe: Color { alpha: 8, ..grey(0) },
        text: grey(0),
        text_dim: grey(50),
        text_faint: grey(95),
        accent: grey(0),
        current_line: grey(218),
        cell_low: grey(236),
        cell_high: grey(180),
        lane_inactive: grey(190),
        lane_unchanged: grey(250),
        undefined: grey(0),
        not_finite: grey(0),
        arrow: grey(115),
        origin: grey(0),
        good: grey(70),
        bad: grey(0),
        warning: grey(50),
        keyword: grey(70),
        number: grey(40),
        wave_call: grey(0),
        comment: grey(110),
        // The first groups are the most used, so they lie furthest apart.
        groups: [grey(200), grey(0), grey(105), grey(155), grey(55), grey(180), grey(28), grey(130)],
        spectrum: [grey(205), grey(164), grey(123), grey(82), grey(41), grey(0)],
    };

    pub fn of(dark: bool) -> &'static Self {
        if dark { &Self::DARK } else { &Self::LIGHT }
    }

    /// The fill of a cell whose value lies at `fraction` of the way from its row's lowest to its highest.
    pub fn shade(&self, fraction: f32) -> Color {
        self.cell_low.towards(self.cell_high, fraction)
    }

    /// The colour of lines that come from a place, which lies at `fraction` of the way along a wave or an array.
    pub fn spectrum(&self, fraction: f32) -> Color {
        let position = fraction.clamp(0.0, 1.0) * (SPECTRUM.len() - 1) as f32;
        let below = (position as usize).min(SPECTRUM.len() - 2);
        self.spectrum[below].towards(self.spectrum[below + 1], position - below as f32)
    }

    /// The fill of cells that come from such a place.
    pub fn spectrum_fill(&self, fraction: f32) -> Color {
        self.canvas.towards(self.spectrum(fraction), FILL_STRENGTH)
    }

    /// The colour of a group's lines and bars.
    pub fn group(&self, index: usize) -> Color {
        let text_fraction = if is_second_round(index) { 0.35 } else { 0.0 };
        self.groups[index % GROUP_COLORS.len()].towards(self.text, text_fraction)
    }

    /// The colour of a group's cells. It is closer to the background, since text stands on it.
    pub fn group_fill(&self, index: usize) -> Color {
        let strength = if is_second_round(index) { 0.24 } else { FILL_STRENGTH };
        self.canvas.towards(self.groups[index % GROUP_COLORS.len()], strength)
    }
}

/// Groups go round the colours. Every other round has another shade, so that 16 digits all look different.
fn is_second_round(group: usize) -> bool {
    group / GROUP_COLORS.len() % 2 == 1
}
