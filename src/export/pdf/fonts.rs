//! Embeds the built-in fonts in a PDF. Texts name their glyphs by number, and a table says which character each is.

use std::collections::BTreeMap;

use pdf_writer::types::{CidFontType, FontFlags, SystemInfo, UnicodeCmap};
use pdf_writer::{Filter, Finish, Name, Pdf, Rect, Ref, Str};
use skrifa::MetadataProvider;
use skrifa::instance::{LocationRef, Size};

use super::compressed;
use crate::export::glyphs::{FACES, Face, Glyph, UNITS_PER_EM};

const IDENTITY: SystemInfo = SystemInfo { registry: Str(b"Adobe"), ordering: Str(b"Identity"), supplement: 0 };
/// PDF wants the width of a font's stems, but uses it only to choose a substitute for a font that is missing.
const STEM_WIDTH: f32 = 80.0;

pub struct EmbeddedFont {
    pub name: &'static str,
    pub id: Ref,
}

/// Embeds each font that one of `glyphs` is from.
pub fn embed(pdf: &mut Pdf, next_id: &mut Ref, glyphs: &BTreeMap<Glyph, char>) -> Vec<EmbeddedFont> {
    let mut embedded = Vec::new();
    for (index, face) in FACES.iter().enumerate() {
        let mut own = glyphs.clone();
        own.retain(|glyph, _| glyph.face == index);
        if !own.is_empty() {
            embedded.push(EmbeddedFont { name: face.name, id: embed_face(pdf, next_id, face, &own) });
        }
    }
    embedded
}

fn embed_face(pdf: &mut Pdf, next_id: &mut Ref, face: &Face, glyphs: &BTreeMap<Glyph, char>) -> Ref {
    let [font_id, glyphs_id, descriptor_id, file_id, characters_id] = [(); 5].map(|()| next_id.bump());
    let name = Name(face.name.as_bytes());
    let is_cff = face.bytes.starts_with(b"OTTO");
    let mut font = pdf.type0_font(font_id);
    font.base_font(name).encoding_predefined(Name(b"Identity-H")).descendant_font(glyphs_id).to_unicode(characters_id);
    font.finish();

    let mut font = pdf.cid_font(glyphs_id);
    font.subtype(if is_cff { CidFontType::Type0 } else { CidFontType::Type2 });
    font.base_font(name).system_info(IDENTITY).font_descriptor(descriptor_id);
    if !is_cff {
        font.cid_to_gid_map_predefined(Name(b"Identity"));
    }
    let mut widths = font.widths();
    let mut characters = UnicodeCmap::new(Name(b"Characters"), IDENTITY);
    for (glyph, &character) in glyphs {
        widths.consecutive(glyph.id, [glyph.advance()]);
        characters.pair(glyph.id, character);
    }
    widths.finish();
    font.finish();
    pdf.cmap(characters_id, &characters.finish());

    let metrics = face.font.metrics(Size::new(UNITS_PER_EM), LocationRef::default());
    let bounds = metrics.bounds.unwrap_or_default();
    let mut descriptor = pdf.font_descriptor(descriptor_id);
    descriptor.name(name).flags(FontFlags::SYMBOLIC).italic_angle(0.0).stem_v(STEM_WIDTH);
    descriptor.bbox(Rect::new(bounds.x_min, bounds.y_min, bounds.x_max, bounds.y_max));
    descriptor.ascent(metrics.ascent).descent(metrics.descent).cap_height(metrics.cap_height.unwrap_or(metrics.ascent));
    if is_cff {
        descriptor.font_file3(file_id);
    } else {
        descriptor.font_file2(file_id);
    }
    descriptor.finish();

    let bytes = compressed(face.bytes);
    let mut file = pdf.stream(file_id, &bytes);
    file.filter(Filter::FlateDecode);
    if is_cff {
        file.pair(Name(b"Subtype"), Name(b"OpenType"));
    } else {
        file.pair(Name(b"Length1"), face.bytes.len() as i32);
    }
    font_id
}
