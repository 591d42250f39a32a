fn main() -> std::process::ExitCode {
    lanescope::main()
}
