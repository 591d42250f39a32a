//! Converts the form of the Record dialog to and from its stored form.

use super::v1;
use crate::app::recording::{Choice, RecordForm};

/// The two forms have the same fields and variants, so one text serves for both directions.
macro_rules! convert {
    ($from_form:ty, $from_choice:ty => $to_form:ty, $to_choice:ty) => {
        impl From<$from_form> for $to_form {
            fn from(form: $from_form) -> Self {
                type Source = $from_choice;
                type Target = $to_choice;
                Self {
                    program: form.program,
                    arguments: form.arguments,
                    working_folder: form.working_folder,
                    folder: form.folder,
                    choice: match form.choice {
                        Source::All => Target::All,
                        Source::Numbers => Target::Numbers,
                        Source::Kernel => Target::Kernel,
                        Source::Label => Target::Label,
                    },
                    numbers: form.numbers,
                    kernel: form.kernel,
                    label: form.label,
                    starts_paused: form.starts_paused,
                    count: form.count,
                    max_mib: form.max_mib,
                }
            }
        }
    };
}

convert!(RecordForm, Choice => v1::RecordForm, v1::Choice);
convert!(v1::RecordForm, v1::Choice => RecordForm, Choice);
