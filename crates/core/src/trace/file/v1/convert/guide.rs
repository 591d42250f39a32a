//! Converts what a scenario says to its reader.

use super::{load_all, store_all, stored};
use crate::base::named::Named;
use crate::scenario::{ConstantChoices, Guide, Highlight, Note, Picture, PictureOptions, PictureView, Spelling, Term};

impl From<&Guide> for stored::Guide {
    fn from(guide: &Guide) -> Self {
        Self {
            about: guide.summary.clone(),
            notes: store_all(&guide.notes),
            exercise: guide.suggestion.clone(),
            choices: store_all(&guide.choices),
            view: guide.picture.view.map(|view| view.name().into()),
            highlight: guide.picture.highlight.clone().map(|Highlight { file, line }| (file, line)),
            wave_size: guide.wave_size,
            picture_options: (&guide.picture.options).into(),
        }
    }
}

impl From<stored::Guide> for Guide {
    fn from(guide: stored::Guide) -> Self {
        Self {
            summary: guide.about,
            notes: load_all(guide.notes),
            suggestion: guide.exercise,
            choices: load_all(guide.choices),
            picture: Picture {
                view: guide.view.as_deref().and_then(PictureView::from_name),
                highlight: guide.highlight.map(|(file, line)| Highlight { file, line }),
                options: guide.picture_options.into(),
            },
            wave_size: guide.wave_size,
        }
    }
}

impl From<&Note> for stored::Note {
    fn from(note: &Note) -> Self {
        Self {
            file: note.file.clone(),
            lines: note.lines.clone(),
            title: note.title.clone(),
            text: note.text.clone(),
            show: (&note.show).into(),
            term: note.term.as_ref().map(stored::Term::from),
        }
    }
}

impl From<stored::Note> for Note {
    fn from(note: stored::Note) -> Self {
        Self {
            file: note.file,
            lines: note.lines,
            title: note.title,
            text: note.text,
            show: note.show.into(),
            term: note.term.map(Term::from),
        }
    }
}

impl From<&ConstantChoices> for stored::Choice {
    fn from(choice: &ConstantChoices) -> Self {
        Self { constant: choice.constant.clone(), labels: choice.labels.clone(), chosen: choice.chosen }
    }
}

impl From<stored::Choice> for ConstantChoices {
    fn from(choice: stored::Choice) -> Self {
        Self { constant: choice.constant, labels: choice.labels, chosen: choice.chosen }
    }
}

impl From<&PictureOptions> for stored::PictureOptions {
    fn from(options: &PictureOptions) -> Self {
        Self { arguments: options.arguments.clone(), written_at: options.written_at.clone() }
    }
}

impl From<stored::PictureOptions> for PictureOptions {
    fn from(options: stored::PictureOptions) -> Self {
        Self { arguments: options.arguments, written_at: options.written_at }
    }
}

impl From<&Term> for stored::Term {
    fn from(term: &Term) -> Self {
        let store = |Spelling { language, name }| stored::Spelling { language, name };
        let spellings = term.spellings.iter().cloned().map(store).collect();
        Self { name: term.name.clone(), meaning: term.meaning.clone(), spellings }
    }
}

impl From<stored::Term> for Term {
    fn from(term: stored::Term) -> Self {
        let load = |stored::Spelling { language, name }| Spelling { language, name };
        Self { name: term.name, meaning: term.meaning, spellings: term.spellings.into_iter().map(load).collect() }
    }
}
