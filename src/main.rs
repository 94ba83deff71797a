fn main() -> std::process::ExitCode {
    carom::run_command_line()
}

/// Lua's `^` calls the C library's `pow`, whose last bit can depend on the CPU. The linker takes this one first.
// SAFETY: it has the C function's signature and meaning.
#[cfg(target_os = "linux")]
#[unsafe(no_mangle)]
extern "C" fn pow(base: f64, exponent: f64) -> f64 {
    libm::pow(base, exponent)
}
