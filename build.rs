fn main() {
    // These folders are embedded in the binary, and cargo wouldn't otherwise notice a file that is added to them.
    println!("cargo::rerun-if-changed=scripts");
    println!("cargo::rerun-if-changed=assets");
    cfg_aliases::cfg_aliases! {
        in_page: { target_os = "emscripten" },
        has_signals: { all(unix, not(in_page)) },
        // `Cargo.toml` has the same list.
        has_miniaudio: { all(feature = "sound", any(
            in_page,
            all(target_pointer_width = "64", any(windows, target_os = "macos")),
            all(target_os = "linux", target_env = "gnu", any(target_arch = "x86_64", target_arch = "aarch64", target_arch = "x86")),
            all(target_arch = "x86_64", any(target_os = "freebsd", target_os = "netbsd", target_os = "openbsd"))
        )) },
    }
    compile_lua();
}

/// Compiles Lua's own sources with `lua_config.h`.
fn compile_lua() {
    println!("cargo::rerun-if-changed=src/script/lua_config.h");
    let flags = std::env::var("CFLAGS").unwrap_or_default() + " -Isrc/script -DLUA_USER_H=<lua_config.h>";
    // SAFETY: this program has one thread. `lua-src` takes flags in no other way.
    unsafe { std::env::set_var("CFLAGS", flags) };
    let lua = lua_src::Build::new().build(lua_src::Lua54);
    println!("cargo::rustc-link-search=native={}", lua.lib_dir().display());
    // Whole, because mlua comes after this crate in the linker's order.
    lua.libs().iter().for_each(|name| println!("cargo::rustc-link-lib=static:+whole-archive={name}"));
}
