//! The actions of the Record dialog.

use crate::app::recording::RecordForm;

#[derive(Clone, Debug)]
pub enum Record {
    OpenDialog,
    Form(Box<RecordForm>),
    /// Runs the program of the form, and records its dispatches.
    Start,
    /// Runs it only to list them.
    List,
    /// Pauses or resumes the recording. The program runs on.
    Toggle,
    /// Ends the program, and keeps what was recorded.
    Stop,
}
