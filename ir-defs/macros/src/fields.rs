//! The code that walks, prints and parses the fields of one struct or variant.

use proc_macro2::TokenStream;
use quote::{format_ident, quote};
use syn::{Attribute, Fields, Ident, Result, Type};

/// Fragments that expect the fields to be bound by `pattern`.
pub struct FieldCode {
    pub pattern: TokenStream,
    pub visit: TokenStream,
    pub visit_mut: TokenStream,
    pub print: TokenStream,
    pub parse: TokenStream,
    /// The binding and type of the field that stands for the form's name.
    pub mnemonic: Option<(Ident, Type)>,
    pub nested: TokenStream,
    pub names: Vec<String>,
}

pub fn field_code(fields: &Fields) -> Result<FieldCode> {
    let members: Vec<_> = fields.members().collect();
    let bindings: Vec<_> = (0..fields.len()).map(|i| format_ident!("field_{i}")).collect();
    let (mut print, mut parse, mut names) = (Vec::new(), Vec::new(), Vec::new());
    let mut mnemonic = None;
    for (position, (field, binding)) in fields.iter().zip(&bindings).enumerate() {
        // An optional field or a block is found by its label, so a tuple's fields need one too.
        let name = field.ident.as_ref().map_or(format!("_{position}"), Ident::to_string);
        let ty = &field.ty;
        let as_field = quote!(<#ty as nanopass::Field>);
        match option::<Ident>(&field.attrs)? {
            Some(word) if word == "mnemonic" && parse.is_empty() => {
                mnemonic = Some((binding.clone(), field.ty.clone()));
                parse.push(quote!(parser.mnemonic()?));
            }
            Some(word) if word != "named" => {
                let message = "expected `named`, or `mnemonic` on the first field";
                return Err(syn::Error::new_spanned(word, message));
            }
            named => {
                let named = named.is_some();
                print.push(quote!(#as_field::print_field(#binding, #name, #named, printer);));
                parse.push(quote!(#as_field::parse_field(#name, #named, parser)?));
            }
        }
        names.push(name);
    }
    let types: Vec<_> = fields.iter().map(|field| &field.ty).collect();
    Ok(FieldCode {
        pattern: quote!({ #(#members: #bindings),* }),
        visit: quote!(#(<#types as nanopass::Field>::visit(#bindings, visitor);)*),
        visit_mut: quote!(#(<#types as nanopass::Field>::visit_mut(#bindings, visitor);)*),
        print: quote!(#(#print)*),
        parse: quote!({ #(#members: #parse),* }),
        mnemonic,
        nested: quote!(false #(|| <#types as nanopass::Field>::HOLDS_BLOCKS)*),
        names,
    })
}

/// The contents of `#[form(...)]`.
pub fn option<T: syn::parse::Parse>(attributes: &[Attribute]) -> Result<Option<T>> {
    attributes.iter().find(|a| a.path().is_ident("form")).map(Attribute::parse_args).transpose()
}

/// `LoadLane` as `load_lane`.
pub fn snake_case(name: &Ident) -> String {
    let mut snake = String::new();
    for letter in name.to_string().chars() {
        if letter.is_uppercase() && !snake.is_empty() {
            snake.push('_');
        }
        snake.extend(letter.to_lowercase());
    }
    snake
}

/// The first paragraph of a doc comment.
pub fn summary(attributes: &[Attribute]) -> String {
    let lines = attributes.iter().filter(|a| a.path().is_ident("doc")).filter_map(|attribute| {
        match &attribute.meta.require_name_value().ok()?.value {
            syn::Expr::Lit(syn::ExprLit { lit: syn::Lit::Str(text), .. }) => Some(text.value()),
            _ => None,
        }
    });
    let lines = lines.map(|line| line.trim().to_owned()).take_while(|line| !line.is_empty());
    lines.collect::<Vec<_>>().join(" ")
}
