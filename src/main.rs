//! The `factmill` command.

// Training jumps about in large tables, and this allocator puts them on huge pages.
#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

fn main() -> std::process::ExitCode {
    factmill::command_line()
}
