fn main() {
    // The macros that embed these folders do not notice a new file by themselves.
    println!("cargo::rerun-if-changed=migrations");
    println!("cargo::rerun-if-changed=src/http/console/static");
}
