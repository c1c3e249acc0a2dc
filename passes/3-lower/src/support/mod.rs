//! What several lowerings share.

pub mod arrays;
pub mod guards;
pub mod layouts;
pub mod names;
mod scopes;

/// A program from the text of its globals and of its code.
#[cfg(test)]
pub fn program(globals: &str, code: &str) -> nanopass::Module<nanoshade_ir::irs::NoJumps> {
    let text = format!(
        "nanoshade-ir 1 NoJumps (compute)\n{globals}\nfunction @main() entry {{\n{code}\n}}"
    );
    nanopass::text::parse(&text, nanopass::Span(1)).unwrap()
}
