//! The system's window and file dialog.

use std::io::Write;
use std::path::{Path, PathBuf};

use super::action::Purpose;
use super::store::Store;
use super::{App, SIZE, style};
use crate::lessons;
use crate::run::Options;
use lanescope_core::base::error::{Error, Result};
use lanescope_core::files::FilePath;
use lanescope_core::shader::Language;
use lanescope_core::trace;

const NAME: &str = "lanescope";
/// Where eframe keeps the sizes of the panels. It restores them only in a context that it makes itself.
const LAYOUT: &str = "egui";

/// The first run is under way while the window opens.
pub fn run(origin: Option<FilePath>, options: Options) -> Result<()> {
    let ctx = egui::Context::default();
    let mut app = App::new(&ctx, Store(eframe::storage_dir(NAME)), std::env::current_exe().ok(), options);
    app.open_first(origin.or_else(|| lessons::origin(lessons::FIRST)).expect("the first lesson is built in"));
    let viewport = egui::ViewportBuilder::default()
        .with_app_id(NAME)
        .with_inner_size(SIZE)
        .with_min_inner_size([760.0, 480.0])
        .with_icon(style::icon());
    let create = |context: &eframe::CreationContext| {
        context.wgpu_render_state.iter().for_each(|state| state.device.set_device_lost_callback(on_loss));
        if let Some(kept) = context.storage.and_then(|storage| eframe::get_value::<egui::Memory>(storage, LAYOUT)) {
            app.ctx.set_zoom_factor(kept.options.zoom_factor);
            app.ctx.data_mut(|data| *data = kept.data);
        }
        app.jobs.hold_frames();
        Ok(Box::new(app) as Box<dyn eframe::App>)
    };
    // Nothing has a gradient, and dithering is slow where the CPU draws.
    let options = eframe::NativeOptions { viewport, dithering: false, ..Default::default() };
    eframe::run_native_ext("Lanescope", options, Some(ctx), Box::new(create)).map_err(|cause| {
        let cause = cause.to_string();
        // The windowing library starts its message with a place in its own source.
        let placed = cause.split_once(".rs:").and_then(|(_, rest)| rest.split_once(": "));
        Error::new(format!("cannot open the window: {}", placed.map_or(&*cause, |(_, rest)| rest)))
            .help("the window needs a display and a graphics driver; `run`, `steps`, `check` and `render` need neither")
    })
}

/// It starts in the folder of the file that is `opened`.
pub(super) fn file_dialog(purpose: &Purpose, opened: &FilePath) -> Option<PathBuf> {
    let mut dialog = rfd::AsyncFileDialog::new();
    if let FilePath::Disk(path) = opened {
        dialog = dialog.set_directory(path.parent().unwrap_or(path));
    }
    let chosen = if let Some(extension) = purpose.written_extension() {
        let name = Path::new(&opened.short_name()).with_extension(extension);
        let dialog = dialog.add_filter(extension.to_uppercase(), &[extension]).set_file_name(name.to_string_lossy());
        pollster::block_on(dialog.save_file())
    } else {
        let readable: Vec<&str> =
            Language::EXTENSIONS.iter().map(|(extension, _)| *extension).chain(["json", trace::EXTENSION]).collect();
        let dialog = dialog.add_filter("Scenarios, shaders and traces", &readable).add_filter("All files", &["*"]);
        pollster::block_on(dialog.pick_file())
    };
    chosen.map(|file| file.path().into())
}

/// eframe cannot go on without its device, and would panic at the next frame.
fn on_loss(reason: wgpu::DeviceLostReason, cause: String) {
    if reason != wgpu::DeviceLostReason::Destroyed {
        let error = Error::new(format!("the device that draws the window was lost ({cause})"))
            .help("open the file again; unsaved edits are kept, and --engine sim keeps kernels off the device");
        let _ = writeln!(std::io::stderr(), "{error}");
        std::process::exit(2);
    }
}
