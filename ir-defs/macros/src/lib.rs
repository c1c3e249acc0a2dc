//! The macros of the nanopass framework. Use them through the `nanopass` crate.

mod contents;
mod declaration;
mod fields;
mod form;
mod ir;
mod pass;

use contents::WithContents;
use proc_macro::TokenStream;
use syn::parse_macro_input;

fn finish(result: syn::Result<proc_macro2::TokenStream>) -> TokenStream {
    result.unwrap_or_else(syn::Error::into_compile_error).into()
}

/// Derives a form's name, operand walk and text syntax from its fields.
///
/// `#[form(Value)]` on the struct says what it makes: `Value`, `Place`, `Values`, `()`, a `TypeId`
/// or a `Var`. A field marked `#[form(named)]` is written `name=...`, as `Option` and `bool` fields
/// always are. A first field marked `#[form(mnemonic)]` is written in place of the form's name.
///
/// `#[form(Value, needs(A), any(B))]` says that the form can only be written in an IR that has the
/// case `A`, and all cases of the group `B`.
#[proc_macro_derive(Form, attributes(form))]
pub fn derive_form(input: TokenStream) -> TokenStream {
    finish(form::derive_form(&parse_macro_input!(input)))
}

/// Lets a struct or an enum be a field of a form.
#[proc_macro_derive(Field, attributes(form))]
pub fn derive_field(input: TokenStream) -> TokenStream {
    finish(form::derive_field(&parse_macro_input!(input)))
}

/// Makes a struct a pass into any IR, with none of the hooks of the trait `Pass`. With
/// `#[pass(on_demand)]` it sets `Pass::IS_ON_DEMAND`.
#[proc_macro_derive(Pass, attributes(pass))]
pub fn derive_pass(input: TokenStream) -> TokenStream {
    finish(form::derive_pass(&parse_macro_input!(input)))
}

/// Declares an IR, from nothing or as a difference from another.
///
/// ```text
/// ir!(pub First for Header, forms + { Add, Square }, types + { Integer }, variables + { Local });
/// ir!(pub Second: First, forms - { Square } + { Multiply });
/// ```
///
/// A first IR may also declare cases, alone or in groups: `cases + { Op for Math { Add, Div } }`.
/// Later IRs remove them as they do forms. `forbids + { Pattern }` names what only the checker can find.
///
/// One `ir!` may hold several, with a `;` after each. A long ladder compiles much faster so.
#[proc_macro]
pub fn ir(input: TokenStream) -> TokenStream {
    finish(ir::declare(&parse_macro_input!(input), None))
}

#[doc(hidden)]
#[proc_macro]
pub fn ir_with_base(input: TokenStream) -> TokenStream {
    let WithContents(base, declarations) = parse_macro_input!(input);
    finish(ir::declare(&declarations, Some(base)))
}

/// Applies a pass to a pair of IRs, and gives the `Step`: `pass!(ExpandSquares: First => Second)`.
///
/// This is where rustc checks that each form of the source has a rule or exists in the target.
/// Each run starts from the pass's default, or from an expression: `pass!(Scale: A => B, Scale::by(2))`.
#[proc_macro]
pub fn pass(input: TokenStream) -> TokenStream {
    start_pass(false, input)
}

/// Like `pass!`, for a pass whose rules are generic over their target. They are checked against this
/// target, and compiled once for all, which saves much time in a long ladder.
#[proc_macro]
pub fn generic_pass(input: TokenStream) -> TokenStream {
    start_pass(true, input)
}

fn start_pass(is_generic: bool, input: TokenStream) -> TokenStream {
    let input = proc_macro2::TokenStream::from(input);
    finish(syn::parse2(quote::quote!(#is_generic #input)).map(|of: pass::Use| of.ask_for_target()))
}

#[doc(hidden)]
#[proc_macro]
pub fn pass_with_target(input: TokenStream) -> TokenStream {
    let WithContents::<pass::Use>(target, pass) = parse_macro_input!(input);
    pass.ask_for_source(&target).into()
}

#[doc(hidden)]
#[proc_macro]
pub fn pass_with_irs(input: TokenStream) -> TokenStream {
    let WithContents(source, WithContents::<pass::Use>(target, pass)) = parse_macro_input!(input);
    pass.dispatch(&source, &target).into()
}
