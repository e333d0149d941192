fn main() -> std::process::ExitCode {
    eigengate::cli::run()
}
