//! The parts of the Memory view that only it has, and that can be pointed at.

use super::options::Options;
use super::row_width::is_result;
use crate::figure::scene::Scene;
use crate::trace::{Region, RegionInfo, Step, Trace};

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Part {
    /// The name of an array, whose first scalar is at this byte offset.
    Name(Region, u32),
    /// The point of a heat map that stands for the scalar at this byte offset.
    Point(Region, u32),
}

impl Part {
    /// The lines of its tooltip.
    pub fn describe(self, scene: &Scene) -> Vec<String> {
        let (Self::Name(region, offset) | Self::Point(region, offset)) = self;
        let info = scene.region_info(region);
        let name = scalar_name(&info, offset);
        if matches!(self, Self::Name(..)) {
            return vec![format!("Go to {name}")];
        }

        let reading = info.layout.scalar_at(offset).and_then(|scalar| scene.shown_memory(region).read(offset, scalar));
        let value = reading.map_or("not written yet".into(), |reading| reading.text(scene.options.base));
        let mut lines = vec![describe_texel(scene, region, offset).unwrap_or_else(|| format!("{name} = {value}"))];
        if let Some(expected) = scene.expected_instead(region, offset) {
            lines.push(format!("expected {expected}"));
        }
        lines
    }

    pub fn mouse_hint(self, scene: &Scene) -> Option<String> {
        let Self::Point(region, _) = self else { return None };
        let click = if is_result(scene.trace, region) { "see where it came from" } else { "go there" };
        Some(format!("Click to {click}. Drag to scroll."))
    }

    /// Changes the options as a click on it does.
    pub fn click(self, step: &Step, trace: &Trace, options: &mut Options) {
        let (Self::Name(region, offset) | Self::Point(region, offset)) = self;
        options.go_to(scalar_name(&trace.region_info(step.wave.pass, region), offset));
    }
}

fn scalar_name(info: &RegionInfo, offset: u32) -> String {
    info.layout.scalar_name(info.name, offset)
}

/// All channels of the texel that has a byte offset: `picture[2][3] = 0.5, 0, 1, 1`.
fn describe_texel(scene: &Scene, region: Region, offset: u32) -> Option<String> {
    let texture = scene.trace.texture(region)?;
    let scalar = texture.format.scalar();
    let start = offset - offset % texture.texel_stride();
    let memory = scene.shown_memory(region);
    let mut channels = Vec::new();
    for channel in 0..texture.format.channel_count() {
        channels.push(memory.read(start + channel * scalar.bytes(), scalar)?.text(scene.options.base));
    }
    let name = scalar_name(&scene.region_info(region), start);
    Some(format!("{} = {}", name.trim_end_matches(".x"), channels.join(", ")))
}
