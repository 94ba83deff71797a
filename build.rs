fn main() {
    // These folders are embedded in the binary, and cargo wouldn't otherwise notice a file that is added to them.
    println!("cargo::rerun-if-changed=scripts");
    println!("cargo::rerun-if-changed=assets");
}
