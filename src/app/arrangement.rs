//! The tabs of the window, and how they are arranged in panes.

use egui::Vec2;
use lanescope_core::figure::View;

/// In a narrower window, the inspector goes under the source.
const THREE_COLUMNS_WIDTH: f32 = 1100.0;
const SOURCE_SHARE: f32 = 0.32;
const INSPECTOR_SHARE: f32 = 0.19;
/// The inspector's six tabs need this width.
const MIN_INSPECTOR_WIDTH: f32 = 324.0;
const MAX_INSPECTOR_WIDTH: f32 = 380.0;
/// The part of the height that the variables have under the view.
const VARIABLES_SHARE: f32 = 0.23;
/// The part of a narrow window's width that the source and the inspector have, and the inspector's part of its height.
const NARROW_SIDE_SHARE: f32 = 0.37;
const NARROW_INSPECTOR_SHARE: f32 = 0.4;
/// In a narrow window with less height than this, the course's card and the source need their whole column.
const MIN_SHARED_COLUMN_HEIGHT: f32 = 720.0;
const COURSE_SIDE_SHARE: f32 = 0.42;
const COURSE_INSPECTOR_SHARE: f32 = 0.3;

/// Something that a pane can show.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Tab {
    Source,
    View,
    Variables,
    Value,
    Findings,
    Inputs,
    Watch,
    Passes,
    Cost,
}

impl Tab {
    pub const ALL: [Self; 9] = [
        Self::Source,
        Self::View,
        Self::Variables,
        Self::Value,
        Self::Findings,
        Self::Inputs,
        Self::Watch,
        Self::Passes,
        Self::Cost,
    ];
    pub const INSPECTOR: [Self; 6] = [Self::Value, Self::Findings, Self::Inputs, Self::Watch, Self::Passes, Self::Cost];

    pub fn title(self) -> &'static str {
        match self {
            Self::Source => "Source",
            Self::View => "View",
            Self::Variables => "Variables",
            Self::Value => "Value",
            Self::Findings => "Findings",
            Self::Inputs => "Inputs",
            Self::Watch => "Watch",
            Self::Passes => "Passes",
            Self::Cost => "Cost",
        }
    }

    /// Whether it starts with a row of its own that says what it is. Alone in a pane, it then needs no title.
    pub fn has_header(self) -> bool {
        !Self::INSPECTOR.contains(&self)
    }
}

/// A pane, or an area that is split into several.
#[derive(Clone, Debug, PartialEq)]
pub enum Arrangement {
    /// The pane shows one of these at a time.
    Pane(Vec<Tab>),
    /// The parts go from left to right.
    Row(Vec<Part>),
    /// The parts go from top to bottom.
    Column(Vec<Part>),
}

#[derive(Clone, Debug, PartialEq)]
pub struct Part {
    /// Its size, relative to the shares of the other parts.
    pub share: f32,
    pub contents: Arrangement,
}

impl Arrangement {
    /// What a window of this size has until the user arranges it.
    pub fn default_for(size: Vec2, is_course: bool) -> Self {
        let source = Self::Pane(vec![Tab::Source]);
        if is_course && size.x < THREE_COLUMNS_WIDTH && size.y < MIN_SHARED_COLUMN_HEIGHT {
            let rest = Self::Column(vec![
                Self::Pane(vec![Tab::View]).with_share(1.0 - COURSE_INSPECTOR_SHARE),
                Self::Pane([&Tab::INSPECTOR[..], &[Tab::Variables]].concat()).with_share(COURSE_INSPECTOR_SHARE),
            ]);
            return Self::Row(vec![source.with_share(COURSE_SIDE_SHARE), rest.with_share(1.0 - COURSE_SIDE_SHARE)]);
        }

        let inspector = Self::Pane(Tab::INSPECTOR.to_vec());
        let middle = Self::Column(vec![
            Self::Pane(vec![Tab::View]).with_share(1.0 - VARIABLES_SHARE),
            Self::Pane(vec![Tab::Variables]).with_share(VARIABLES_SHARE),
        ]);

        if size.x < THREE_COLUMNS_WIDTH {
            let side = Self::Column(vec![
                source.with_share(1.0 - NARROW_INSPECTOR_SHARE),
                inspector.with_share(NARROW_INSPECTOR_SHARE),
            ]);
            return Self::Row(vec![side.with_share(NARROW_SIDE_SHARE), middle.with_share(1.0 - NARROW_SIDE_SHARE)]);
        }
        let inspector_share = (size.x * INSPECTOR_SHARE).clamp(MIN_INSPECTOR_WIDTH, MAX_INSPECTOR_WIDTH) / size.x;
        Self::Row(vec![
            source.with_share(SOURCE_SHARE),
            middle.with_share(1.0 - SOURCE_SHARE - inspector_share),
            inspector.with_share(inspector_share),
        ])
    }

    pub fn with_share(self, share: f32) -> Part {
        Part { share, contents: self }
    }

    /// The tabs of each pane.
    pub fn panes(&self) -> Vec<&[Tab]> {
        match self {
            Self::Pane(tabs) => vec![tabs],
            Self::Row(parts) | Self::Column(parts) => parts.iter().flat_map(|part| part.contents.panes()).collect(),
        }
    }

    /// Adds a tab to the pane that has `neighbour`.
    pub fn add_beside(&mut self, neighbour: Tab, tab: Tab) {
        match self {
            Self::Pane(tabs) if tabs.contains(&neighbour) => tabs.push(tab),
            Self::Pane(_) => {}
            Self::Row(parts) | Self::Column(parts) => {
                for part in parts {
                    part.contents.add_beside(neighbour, tab);
                }
            }
        }
    }

    /// Whether it has every tab just once, and nothing in it is empty or has no size.
    pub fn is_valid(&self) -> bool {
        let tabs = self.panes().concat();
        tabs.len() == Tab::ALL.len() && Tab::ALL.iter().all(|tab| tabs.contains(tab)) && self.all_parts_show()
    }

    fn all_parts_show(&self) -> bool {
        match self {
            Self::Pane(tabs) => !tabs.is_empty(),
            Self::Row(parts) | Self::Column(parts) => {
                let total: f32 = parts.iter().map(|part| part.share).sum();
                total.is_normal() && parts.iter().all(|part| part.share > 0.0 && part.contents.all_parts_show())
            }
        }
    }
}

/// The tabs that have been brought forward, the latest first. Each pane shows the latest of its own.
#[derive(Default)]
pub struct TabOrder(Vec<Tab>);

impl TabOrder {
    pub fn bring_forward(&mut self, tab: Tab) {
        self.0.retain(|&other| other != tab);
        self.0.insert(0, tab);
    }

    /// The tab that each pane shows.
    pub fn fronts(&self, arrangement: &Arrangement) -> Vec<Tab> {
        arrangement.panes().into_iter().filter_map(|tabs| self.front(tabs)).collect()
    }

    /// The tab that a pane with these tabs shows.
    pub fn front(&self, tabs: &[Tab]) -> Option<Tab> {
        self.0.iter().find(|tab| tabs.contains(tab)).or(tabs.first()).copied()
    }
}

/// The views that go without the table of variables.
pub struct HiddenVariables(Vec<View>);

impl Default for HiddenVariables {
    /// The columns of these are not lanes, and their figures are tall.
    fn default() -> Self {
        Self(vec![View::Dataflow, View::Memory, View::Radix])
    }
}

impl HiddenVariables {
    pub fn in_view(&self, view: View) -> bool {
        self.0.contains(&view)
    }

    pub fn set(&mut self, view: View, is_hidden: bool) {
        self.0.retain(|&other| other != view);
        if is_hidden {
            self.0.push(view);
        }
    }
}
