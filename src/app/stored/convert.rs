//! Converts drafts and settings to and from their stored form.

use std::collections::BTreeMap;

use super::v1;
use crate::app::drafts::Draft;
use crate::app::store::Settings;
use lanescope_core::files::FilePath;

impl From<Settings> for v1::Settings {
    fn from(settings: Settings) -> Self {
        Self { version: settings.version, dark: settings.dark, speed: settings.speed, recent: settings.recent }
    }
}

impl From<v1::Settings> for Settings {
    fn from(settings: v1::Settings) -> Self {
        Self { version: settings.version, dark: settings.dark, speed: settings.speed, recent: settings.recent }
    }
}

impl From<&Draft> for v1::Draft {
    fn from(draft: &Draft) -> Self {
        Self {
            origin: v1::Origin::from(&draft.origin),
            edits: store_texts(&draft.edits),
            bases: store_texts(&draft.bases),
        }
    }
}

impl From<v1::Draft> for Draft {
    fn from(draft: v1::Draft) -> Self {
        Self { origin: draft.origin.into(), edits: load_texts(draft.edits), bases: load_texts(draft.bases) }
    }
}

impl From<&FilePath> for v1::Origin {
    fn from(origin: &FilePath) -> Self {
        match origin {
            FilePath::Disk(path) => Self::Disk(path.clone()),
            FilePath::BuiltIn(name) => Self::BuiltIn(name.clone()),
        }
    }
}

impl From<v1::Origin> for FilePath {
    fn from(origin: v1::Origin) -> Self {
        match origin {
            v1::Origin::Disk(path) => Self::Disk(path),
            v1::Origin::BuiltIn(name) => Self::BuiltIn(name),
        }
    }
}

fn store_texts(texts: &BTreeMap<FilePath, String>) -> Vec<(v1::Origin, String)> {
    let mut pairs = Vec::new();
    for (file, text) in texts {
        pairs.push((file.into(), text.clone()));
    }
    pairs
}

fn load_texts(pairs: Vec<(v1::Origin, String)>) -> BTreeMap<FilePath, String> {
    let mut texts = BTreeMap::new();
    for (file, text) in pairs {
        texts.insert(file.into(), text);
    }
    texts
}
