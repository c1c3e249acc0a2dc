//! Links the command so that it starts quickly. Loading it costs more than a small shader does.

fn main() {
    println!("cargo::rerun-if-changed=build.rs");
    let has = |name: &str, value: &str| std::env::var(name).is_ok_and(|found| found == value);
    let is_static =
        std::env::var("CARGO_CFG_TARGET_FEATURE").is_ok_and(|on| on.contains("crt-static"));
    if has("CARGO_CFG_TARGET_OS", "linux") && has("CARGO_CFG_TARGET_ENV", "gnu") && !is_static {
        // At a fixed address, the tables of all the IRs need no relocation.
        println!("cargo::rustc-link-arg-bins=-no-pie");
        // With the unwinder inside, there is one shared library fewer to load.
        println!(
            "cargo::rustc-link-arg-bins=-Wl,--whole-archive,-l:libgcc_eh.a,--no-whole-archive"
        );
    }
}
