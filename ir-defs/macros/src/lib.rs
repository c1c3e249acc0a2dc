//! The macros of the nanopass framework. Use them through the `nanopass` crate.

mod fields;
mod form;
mod ir;
mod pass;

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
#[proc_macro_derive(Form, attributes(form))]
pub fn derive_form(input: TokenStream) -> TokenStream {
    finish(form::derive_form(&parse_macro_input!(input)))
}

/// Lets a struct or an enum be a field of a form.
#[proc_macro_derive(Field, attributes(form))]
pub fn derive_field(input: TokenStream) -> TokenStream {
    finish(form::derive_field(&parse_macro_input!(input)))
}

/// Makes a struct a pass into any IR, with none of the hooks of the trait `Pass`.
#[proc_macro_derive(Pass)]
pub fn derive_pass(input: TokenStream) -> TokenStream {
    let name = parse_macro_input!(input as syn::DeriveInput).ident;
    quote::quote!(impl<To: nanopass::Ir> nanopass::Pass<To> for #name {}).into()
}

/// Declares an IR, from nothing or as a difference from another.
///
/// ```text
/// ir!(pub First for Header, forms + { Add, Square }, types + { Integer }, variables + { Local });
/// ir!(pub Second: First, forms - { Square } + { Multiply });
/// ```
///
/// One `ir!` may hold several, with a `;` after each. A long ladder compiles much faster so.
#[proc_macro]
pub fn ir(input: TokenStream) -> TokenStream {
    finish(ir::declare(&parse_macro_input!(input as ir::Ladder), None))
}

#[doc(hidden)]
#[proc_macro]
pub fn ir_with_base(input: TokenStream) -> TokenStream {
    let ir::WithForms { forms, rest } = parse_macro_input!(input as ir::WithForms<ir::Ladder>);
    finish(ir::declare(&rest, Some(forms)))
}

/// Applies a pass to a pair of IRs, and gives the `Step`: `pass!(ExpandSquares: First => Second)`.
///
/// This is where rustc checks that each form of the source has a rule or exists in the target.
/// Each run starts from the pass's default, or from an expression: `pass!(Scale: A => B, Scale::by(2))`.
#[proc_macro]
pub fn pass(input: TokenStream) -> TokenStream {
    pass::request_forms(&parse_macro_input!(input)).into()
}

#[doc(hidden)]
#[proc_macro]
pub fn pass_with_forms(input: TokenStream) -> TokenStream {
    let ir::WithForms { forms, rest } = parse_macro_input!(input as ir::WithForms<pass::Use>);
    pass::dispatch(&rest, &forms).into()
}
