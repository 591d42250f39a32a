/// A frame of the window makes many small allocations, and a capture a few huge ones. Both are faster with this.
#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

fn main() -> std::process::ExitCode {
    lanescope::main()
}
