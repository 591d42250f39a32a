//! The constants that specialize the kernels, the size of each dispatch, and the values that passes set.

use egui::{RichText, Ui};
use lanescope_core::base::error::{Result, counted};
use lanescope_core::scenario::edit::{Constant, Form, IndirectSource, PassWrite, WrittenPass};

use super::field::Field;
use super::members::spread;
use super::{ITEM_GAP, sizes};
use crate::app::action::Edit;
use crate::app::panels::Panels;

const AXES: [&str; 3] = ["x", "y", "z"];

impl Panels<'_> {
    pub(super) fn constants(&mut self, ui: &mut Ui, form: &Form) {
        // A shader that does not compile may be lacking a constant, and cannot say which it has.
        let may_lack_one = self.app.error.is_some() && form.loaded.is_none();
        if form.constants.is_empty() && !may_lack_one {
            return;
        }
        self.form_heading(ui, "Constants");
        for constant in &form.constants[self.page(ui, "constants", form.constants.len())] {
            if constant.choices.is_empty() {
                self.constant_field(ui, constant);
            } else {
                self.constant_choices(ui, constant);
            }
        }
        if may_lack_one {
            let field = Field::new("New constant".into(), "").hint("NAME = VALUE");
            self.fields(ui, &[field], |typed| Constant::add(&typed[0]).map(Edit::Inputs));
        }
    }

    fn constant_field(&mut self, ui: &mut Ui, constant: &Constant) {
        let declared = constant.declared.as_ref();
        let default = declared.and_then(|declared| declared.default).map(|default| default.to_string());
        let mut name = format!("Value of {}", constant.name);
        let mut remark = declared.map(|declared| declared.scalar.to_string()).unwrap_or_default();
        if let Some(pass) = &constant.pass {
            name += &format!(" in {pass}");
            remark += &format!(" in {pass}");
        }
        let field = Field::new(name, &constant.value).hint(default.as_deref().unwrap_or("default"));
        let remark = self.faint_remark(remark);
        let lead = |panels: &mut Self, ui: &mut Ui| panels.name_column(ui, &constant.name, remark);
        self.fields_after(ui, lead, &[field], |typed| constant.set(&typed[0]).map(Edit::Inputs));

        if self.app.options.overrides.defines.iter().any(|define| define.name() == constant.name) {
            ui.label(self.caption(format!("-D {} on the command line comes first.", constant.name)));
        }
        if self.app.options.overrides.constants.iter().any(|given| given.key == constant.name) {
            ui.label(self.caption(format!("--constant {} on the command line comes first.", constant.name)));
        }
    }

    fn constant_choices(&mut self, ui: &mut Ui, constant: &Constant) {
        ui.horizontal_wrapped(|ui| {
            ui.label(RichText::new(&constant.name).monospace());
            for (index, label) in constant.choices.iter().enumerate() {
                let is_chosen = constant.chosen == Some(index);
                if ui.selectable_label(is_chosen, label).clicked() && !is_chosen {
                    self.queue(Edit::Inputs(constant.choose(label)));
                }
            }
        });
    }

    pub(super) fn dispatches(&mut self, ui: &mut Ui, form: &Form) {
        self.form_heading(ui, "Workgroups");
        for pass in &form.passes[self.page(ui, "passes", form.passes.len())] {
            if pass.number > 0 {
                ui.add_space(ITEM_GAP);
            }
            if form.passes.len() > 1 {
                let loaded = form.loaded.as_ref().and_then(|loaded| loaded.scenario.passes.get(pass.number));
                let label = loaded.and_then(|loaded| loaded.label.as_deref());
                let name = label.unwrap_or(if pass.name.is_empty() { "pass" } else { &pass.name });
                self.name_line(ui, name, self.faint_remark(format_args!("pass {}", pass.number)));
            }
            match &pass.indirect {
                Some(source) => self.indirect_fields(ui, pass, source),
                None => self.workgroup_fields(ui, form, pass),
            }
        }
        if !form.writes.is_empty() {
            self.form_heading(ui, "Set before passes");
        }
        for index in self.page(ui, "writes", form.writes.len()) {
            let write = &form.writes[index];
            let earlier = form.writes[..index].iter().filter(|other| other.target == write.target).count();
            self.write_field(ui, write, earlier);
        }
    }

    fn workgroup_fields(&mut self, ui: &mut Ui, form: &Form, pass: &WrittenPass) {
        // A count that cannot be read is shown as empty, so that typing a 1 is a change too.
        let counts = pass.workgroups.map(|count| if pass.fault.is_some() { String::new() } else { count.to_string() });
        let mut fields = Vec::new();
        for (axis, count) in AXES.into_iter().zip(&counts) {
            fields.push(
                Field::new(format!("Workgroups of pass {} along {axis}", pass.number), count).label(axis).hint("1"),
            );
        }
        self.fields(ui, &fields, |typed| {
            let mut texts = counts.to_vec();
            spread(&mut texts, 0, typed, sizes::split)?;
            let evaluate = |text: &String| if text.is_empty() { Ok(1) } else { sizes::evaluate(text, form) };
            pass.set_workgroups(&texts.iter().map(evaluate).collect::<Result<Vec<u32>>>()?).map(Edit::Inputs)
        });

        if let Some(fault) = &pass.fault {
            self.fault_message(ui, fault);
        } else if let (Some(threads), Some(size)) = (pass.threads(), pass.workgroup_size) {
            ui.label(self.caption(describe_threads(threads, size)));
        }
    }

    fn indirect_fields(&mut self, ui: &mut Ui, pass: &WrittenPass, source: &IndirectSource) {
        let fields = [
            Field::new(format!("Buffer with the workgroups of pass {}", pass.number), &source.target).label("from"),
            Field::new(format!("Offset of the workgroups of pass {}", pass.number), &source.offset)
                .label("at byte")
                .hint("0"),
        ];
        self.fields(ui, &fields, |typed| source.set(&typed[0], &typed[1]).map(Edit::Inputs));
        if let Some(fault) = &pass.fault {
            self.fault_message(ui, fault);
        }
    }

    /// `earlier` is the number of writes to the same target that come before this one.
    fn write_field(&mut self, ui: &mut Ui, write: &PassWrite, earlier: usize) {
        self.name_line(ui, &write.target, self.faint_remark(if write.repeats { "in turn" } else { "" }));
        let mut name = format!("Values set in {}", write.target);
        if earlier > 0 {
            name += &format!(" ({})", earlier + 1);
        }
        let values = write.values.join(" ");
        self.fields(ui, &[Field::new(name, &values).list()], |typed| write.set(&typed[0]).map(Edit::Inputs));
        if let Some(fault) = &write.fault {
            self.fault_message(ui, fault);
        }
    }
}

/// For example, "1024 threads: 32 × 32, in groups of 16 × 16".
fn describe_threads(threads: [u64; 3], workgroup_size: [u32; 3]) -> String {
    let axes = threads.iter().rposition(|&count| count > 1).map_or(1, |last| last + 1);
    let product = |sizes: [u64; 3]| sizes.map(|size| size.to_string())[..axes].join(" × ");
    let total = counted(threads.iter().product::<u64>(), "thread");
    let shape = if axes > 1 { format!(": {}", product(threads)) } else { String::new() };
    format!("{total}{shape}, in groups of {}", product(workgroup_size.map(u64::from)))
}
