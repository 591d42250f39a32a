//! Writes a figure as a PDF of one page. Its text can be searched and copied, and its fonts are embedded.

mod fonts;
mod page;

use lanescope_core::figure::Figure;
use pdf_writer::{Filter, Finish, Name, Pdf, Rect, Ref};

use self::page::Page;
use super::fit::PDF_POINTS_PER_PIXEL;

/// The usual balance of size and time, of zlib's levels 0 to 10.
const COMPRESSION_LEVEL: u8 = 6;

/// `scale` is the number of pixels for each point of the figure.
pub fn document(figure: &Figure, scale: f32) -> Vec<u8> {
    let scale = scale * PDF_POINTS_PER_PIXEL;
    let size = Rect::new(0.0, 0.0, figure.width.ceil() * scale, figure.height.ceil() * scale);
    let Page { content, glyphs, opacities } = Page::draw(figure, scale);

    let mut pdf = Pdf::new();
    let mut next_id = Ref::new(1);
    let [catalog_id, tree_id, page_id, content_id] = [(); 4].map(|()| next_id.bump());
    pdf.catalog(catalog_id).pages(tree_id);
    pdf.pages(tree_id).kids([page_id]).count(1);
    pdf.stream(content_id, &compressed(&content.finish())).filter(Filter::FlateDecode);
    let fonts = fonts::embed(&mut pdf, &mut next_id, &glyphs);

    let mut page = pdf.page(page_id);
    page.parent(tree_id).media_box(size).contents(content_id);
    let mut resources = page.resources();
    resources.fonts().pairs(fonts.iter().map(|font| (Name(font.name.as_bytes()), font.id)));
    let mut states = resources.ext_g_states();
    for alpha in opacities {
        let opacity = f32::from(alpha) / f32::from(u8::MAX);
        let name = page::opacity_name(alpha);
        states.insert(Name(name.as_bytes())).dict().pair(Name(b"CA"), opacity).pair(Name(b"ca"), opacity);
    }
    states.finish();
    resources.finish();
    page.finish();
    pdf.finish()
}

fn compressed(bytes: &[u8]) -> Vec<u8> {
    miniz_oxide::deflate::compress_to_vec_zlib(bytes, COMPRESSION_LEVEL)
}
