fn main() -> std::process::ExitCode {
    eigengate::run()
}
