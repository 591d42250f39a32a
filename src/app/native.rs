//! The system's window and file dialog.

use std::io::Write;
use std::path::{Path, PathBuf};

use lanescope_core::base::error::{Error, Result};
use lanescope_core::files::FilePath;
use lanescope_core::run::Options;
use lanescope_core::scenario::DATA_FILE_EXTENSIONS;
use lanescope_core::shader::Language;
use lanescope_core::trace;

use super::action::Purpose;
use super::recording::PathField;
use super::store::Store;
use super::{App, DEFAULT_SIZE, style};

const APP_ID: &str = "lanescope";
const MIN_SIZE: egui::Vec2 = egui::vec2(760.0, 480.0);
/// The key under which eframe stores egui's memory, which has the sizes of the panels.
const EGUI_MEMORY_KEY: &str = "egui";
/// The exit status of a command that could not do its work.
const ERROR_STATUS: i32 = 2;

/// Opens the window on a file, or else on the course, and returns when it is closed.
pub fn run(file: Option<FilePath>, options: Options) -> Result<()> {
    // The app is made before its window, so that the first run is under way while the window opens.
    let ctx = egui::Context::default();
    let store = Store { folder: eframe::storage_dir(APP_ID) };
    let mut app = App::new(&ctx, store, own_binary(), options);
    app.start(file);

    let viewport = egui::ViewportBuilder::default()
        .with_app_id(APP_ID)
        .with_inner_size(DEFAULT_SIZE)
        .with_min_inner_size(MIN_SIZE)
        .with_icon(style::icon());
    // Nothing has a gradient, and dithering is slow where the CPU draws.
    let native_options = eframe::NativeOptions { viewport, dithering: false, ..Default::default() };
    let create: eframe::AppCreator = Box::new(|context| {
        if let Some(render_state) = &context.wgpu_render_state {
            render_state.device.set_device_lost_callback(exit_on_device_loss);
        }
        if let Some(storage) = context.storage {
            restore_layout(&app.ctx, storage);
        }
        app.jobs.hold_frames();
        Ok(Box::new(app))
    });
    eframe::run_native_ext("Lanescope", native_options, Some(ctx), create).map_err(|cause| {
        Error::new(format!("cannot open the window: {}", without_source_location(&cause.to_string())))
            .help("the window needs a display and a graphics driver; `run`, `steps`, `check` and `render` need neither")
    })
}

/// The path of this program, which also serves as the child process of the compilers and the GPU.
pub(super) fn own_binary() -> Option<PathBuf> {
    std::env::current_exe().inspect_err(|cause| log::warn!("cannot find the program's own binary: {cause}")).ok()
}

/// eframe restores egui's memory only in a context that it makes itself.
fn restore_layout(ctx: &egui::Context, storage: &dyn eframe::Storage) {
    if let Some(memory) = eframe::get_value::<egui::Memory>(storage, EGUI_MEMORY_KEY) {
        ctx.set_zoom_factor(memory.options.zoom_factor);
        ctx.data_mut(|data| *data = memory.data);
    }
}

/// winit starts its messages with a place in its own source, as in "os error at /…/mod.rs:765: no display".
fn without_source_location(message: &str) -> &str {
    if let Some((_, after_path)) = message.split_once(".rs:")
        && let Some((_, cause)) = after_path.split_once(": ")
    {
        return cause;
    }
    message
}

/// eframe cannot go on without its device, and would panic at the next frame.
fn exit_on_device_loss(reason: wgpu::DeviceLostReason, cause: String) {
    if reason == wgpu::DeviceLostReason::Destroyed {
        return;
    }
    let error = Error::new(format!("the device that draws the window was lost ({cause})"))
        .help("open the file again; unsaved edits are kept, and --engine sim keeps kernels off the device");
    // If the terminal cannot be written to, there is nowhere left to say so.
    _ = writeln!(std::io::stderr(), "{error}");
    std::process::exit(ERROR_STATUS);
}

/// Asks the user for a file. The dialog starts in the folder of the file that is `opened`.
pub(super) fn file_dialog(purpose: &Purpose, opened: &FilePath) -> Option<PathBuf> {
    let mut dialog = rfd::AsyncFileDialog::new();
    if let FilePath::Disk(path) = opened {
        dialog = dialog.set_directory(path.parent().unwrap_or(path));
    }
    let chosen = if let Some(extension) = purpose.written_extension() {
        let name = Path::new(&opened.short_name()).with_extension(extension);
        dialog = dialog.add_filter(extension.to_uppercase(), &[extension]).set_file_name(name.to_string_lossy());
        pollster::block_on(dialog.save_file())
    } else if let Purpose::Record(field) = purpose {
        match field {
            PathField::Program => pollster::block_on(dialog.pick_file()),
            PathField::WorkingFolder | PathField::Folder => pollster::block_on(dialog.pick_folder()),
        }
    } else if matches!(purpose, Purpose::DataFile(..)) {
        dialog = dialog.add_filter("Data files", &DATA_FILE_EXTENSIONS).add_filter("All files", &["*"]);
        pollster::block_on(dialog.pick_file())
    } else {
        let mut extensions: Vec<&str> = Language::EXTENSIONS.iter().map(|(extension, _)| *extension).collect();
        extensions.extend(["json", trace::EXTENSION]);
        dialog = dialog.add_filter("Scenarios, shaders and traces", &extensions).add_filter("All files", &["*"]);
        pollster::block_on(dialog.pick_file())
    };
    chosen.map(|file| file.path().into())
}
