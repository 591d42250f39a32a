//! An access over the banks. Each bank has a column, in which the words that it must serve are stacked.

use super::{CELL_RADIUS, Diagram, LABEL_WIDTH, MEMORY_TOP, cell_fill};
use crate::analysis::cost::{BANK_COUNT, BankRequest, Turn};
use crate::figure::drawing::Figure;
use crate::figure::geometry::Rect;
use crate::figure::grid::Grid;
use crate::figure::hit::Hit;
use crate::figure::legend::{Swatch, remark};
use crate::figure::text::{Align, INDEX_SIZE, TextStyle, text_width};
use crate::values::lanes::LaneMask;

const BANK_HEIGHT: f32 = 16.0;
/// The stacks take at most this part of the pane's height, unless their rows would then be too low to see.
const STACKS_FRACTION: f32 = 0.55;
const MIN_ROW_HEIGHT: f32 = 4.0;
const MAX_ROW_HEIGHT: f32 = 17.0;
/// A lower row has no numbers.
const MIN_NUMBERED_HEIGHT: f32 = 11.0;
const ROW_GAP: f32 = 1.0;
/// The space above the stacks and below them.
const STACKS_GAP: f32 = 4.0;

impl Diagram<'_> {
    /// Of several turns, it shows the worst.
    pub(super) fn over_banks(&self) -> Option<Figure> {
        let theme = self.scene.theme;
        let turn = self.access.worst_turn()?;
        let requests = self.access.requests(turn);
        let conflicting = requests.iter().filter(|request| request.has_conflict);
        let mut figure =
            self.lanes(turn.lanes, conflicting.fold(LaneMask::NONE, |lanes, request| lanes | request.lanes));

        let banks = Grid::filling(LABEL_WIDTH, self.available.width, 0..BANK_COUNT);
        self.draw_banks(&mut figure, &banks);

        let ways = self.access.cost.count as f32;
        let row_height = (self.available.height * STACKS_FRACTION / ways).floor().clamp(MIN_ROW_HEIGHT, MAX_ROW_HEIGHT);
        let top = MEMORY_TOP + BANK_HEIGHT + STACKS_GAP;
        let has_numbers = row_height >= MIN_NUMBERED_HEIGHT;
        for request in &requests {
            let first = banks.column_cell(
                request.banks.start,
                top + request.position as f32 * row_height,
                row_height - ROW_GAP,
            );
            let cell = Rect { width: first.width + banks.pitch * (request.banks.len() - 1) as f32, ..first };
            self.draw_request(&mut figure, request, cell, has_numbers);
        }
        self.label(&mut figure, Rect::new(0.0, top, 0.0, row_height.max(MIN_NUMBERED_HEIGHT)), "lanes");

        figure.height = top + (ways * row_height).max(MIN_NUMBERED_HEIGHT) + STACKS_GAP;
        figure.stack(remark(&self.explain_turn(turn), self.available.width, theme));
        if self.access.cost.is_wasteful() {
            figure.explain(Swatch::Fill(cell_fill(theme, true)), "bank conflict");
        }
        Some(figure)
    }

    fn draw_banks(&self, figure: &mut Figure, banks: &Grid) {
        let theme = self.scene.theme;
        let interval = ((text_width("00", INDEX_SIZE) / banks.cell_width()).ceil() as u32).next_power_of_two();
        for bank in banks.columns() {
            figure.fill(banks.column_cell(bank, MEMORY_TOP, BANK_HEIGHT), CELL_RADIUS, theme.control);
        }
        for bank in banks.columns().step_by(interval as usize) {
            let center = banks.column_cell(bank, MEMORY_TOP, BANK_HEIGHT).center();
            figure.text(center, Align::Middle, bank.to_string(), TextStyle::mono(INDEX_SIZE, theme.text_dim));
        }
        self.label(figure, banks.column_cell(0, MEMORY_TOP, BANK_HEIGHT), "bank");
    }

    /// A cell has the number of the first lane that wants its words.
    fn draw_request(&self, figure: &mut Figure, request: &BankRequest, cell: Rect, has_number: bool) {
        let theme = self.scene.theme;
        let [x, _] = cell.center();
        for lane in request.lanes.lanes() {
            self.arrow(figure, lane, x, request.has_conflict);
        }
        figure.fill(cell, CELL_RADIUS, cell_fill(theme, request.has_conflict));
        let first_lane = request.lanes.lowest().unwrap_or_default();
        figure.add_target(cell, Hit::Memory(self.region, self.access.offset(first_lane)));

        let number = first_lane.to_string();
        if has_number && text_width(&number, INDEX_SIZE) <= cell.width {
            figure.text(cell.center(), Align::Middle, number, TextStyle::mono(INDEX_SIZE, theme.text));
        }
    }

    fn explain_turn(&self, turn: Turn) -> String {
        let mut text = String::from("A bank serves its words one after another.");
        if self.access.cost.needed > 1 {
            let first = turn.lanes.lowest().unwrap_or_default().0;
            let last = turn.lanes.highest().unwrap_or_default().0;
            let lanes = LaneMask::range(first..last + 1).in_words();
            text += &format!(" This is the worst of {} turns: {lanes}.", self.access.cost.needed);
        }
        text
    }
}
