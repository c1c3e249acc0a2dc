//! The derives: `Form`, `Field` and `Pass`.

use crate::fields::{FieldCode, field_code, option, snake_case, summary};
use proc_macro2::TokenStream;
use quote::{quote, quote_spanned};
use syn::parse::{Parse, ParseStream};
use syn::{Data, DataEnum, DeriveInput, Error, Ident, Result, Token, Type, parenthesized};

/// The contents of `#[form(...)]` on a struct.
struct Options {
    output: Type,
    /// What the form asks of an IR's cases.
    bounds: Vec<TokenStream>,
}

impl Parse for Options {
    fn parse(input: ParseStream) -> Result<Self> {
        let mut options = Self { output: input.parse()?, bounds: Vec::new() };
        while input.parse::<Option<Token![,]>>()?.is_some() {
            let (word, list): (Ident, _);
            word = input.parse()?;
            parenthesized!(list in input);
            let bound = match &*word.to_string() {
                "needs" => quote!(Allows),
                "any" => quote!(AllowsAll),
                _ => return Err(Error::new_spanned(word, "expected `needs` or `any`")),
            };
            let cases = list.parse_terminated(Type::parse, Token![,])?.into_iter();
            options.bounds.extend(cases.map(|case| quote!(nanopass::cases::#bound<#case, I>)));
        }
        Ok(options)
    }
}

pub fn derive_pass(input: &DeriveInput) -> Result<TokenStream> {
    let (name, mut attributes) = (&input.ident, input.attrs.iter());
    let word = attributes.find(|a| a.path().is_ident("pass")).map(|a| a.parse_args::<Ident>());
    let is_on_demand = match word.transpose()? {
        Some(word) if word != "on_demand" => {
            return Err(Error::new_spanned(word, "expected `on_demand`"));
        }
        word => word.is_some(),
    };
    Ok(
        quote!(impl<To: nanopass::Ir> nanopass::Pass<To> for #name { const IS_ON_DEMAND: bool = #is_on_demand; }),
    )
}

pub fn derive_form(input: &DeriveInput) -> Result<TokenStream> {
    let name = &input.ident;
    let Data::Struct(data) = &input.data else {
        return Err(Error::new_spanned(name, "a form is a struct"));
    };
    if !input.generics.params.is_empty() {
        let message = "a form cannot be generic: give it a field, or write one form for each case";
        return Err(Error::new_spanned(&input.generics, message));
    }
    let Some(Options { output, bounds }) = option(&input.attrs)? else {
        let message =
            "say what the form makes: add #[form(Value)], or Place, Values, (), TypeId or Var";
        return Err(Error::new_spanned(name, message));
    };
    let FieldCode { pattern, visit, visit_mut, print, parse, mnemonic, nested, names } =
        field_code(&data.fields)?;
    let (title, word, summary) = (name.to_string(), snake_case(name), summary(&input.attrs));
    let makes = |what| matches!(&output, Type::Path(ty) if ty.path.segments.last().is_some_and(|last| last.ident == what));
    let makes_place = makes("Place");
    let (print_name, recognises) = match mnemonic {
        Some((field, ty)) => (
            quote!(nanopass::Keyword::keyword(#field)),
            quote!(<#ty as nanopass::Keyword>::from_keyword(word).is_some()),
        ),
        None => (quote!(#word), quote!(word == #word)),
    };
    // Spanned, so that a form with no meaning is reported at its name.
    let made_by = quote_spanned!(name.span()=> <#output as nanopass::MadeBy<#name>>);
    Ok(quote! {
        impl nanopass::Form for #name {
            type Output = #output;
            type Nesting = nanopass::dispatch::Nesting<{ #nested }>;
            const INFO: &'static nanopass::FormInfo = {
                static INFO: nanopass::FormInfo = nanopass::FormInfo {
                    name: #title,
                    summary: #summary,
                    fields: &[#(#names),*],
                    makes_place: #makes_place,
                    recognises: |word| #recognises,
                    parse: |parser| Ok(#made_by::erase(#name #parse)),
                    number: ::std::sync::OnceLock::new(),
                };
                &INFO
            };
            fn add(self, builder: &mut nanopass::RawBuilder) -> #output {
                #made_by::add(self, builder)
            }
            fn erased(&self) -> nanopass::erased::AnyForm {
                #made_by::erase(self.clone())
            }
        }
        impl<Cases, I: nanopass::Holds<Self>> nanopass::cases::Fits<Cases, I> for #name
        where
            #(Cases: #bounds,)*
        {}

        #[allow(unused_variables)]
        impl nanopass::Syntax for #name {
            fn info(&self) -> &'static nanopass::FormInfo { <Self as nanopass::Form>::INFO }
            fn mnemonic(&self) -> ::std::borrow::Cow<'static, str> {
                let Self #pattern = self;
                #print_name.into()
            }
            fn visit(&self, visitor: &mut dyn FnMut(nanopass::Id)) {
                let Self #pattern = self;
                #visit
            }
            fn visit_mut(&mut self, visitor: &mut dyn FnMut(nanopass::IdMut<'_>)) {
                let Self #pattern = self;
                #visit_mut
            }
            fn print_fields(&self, printer: &mut nanopass::text::Printer<'_>) {
                let Self #pattern = self;
                #print
            }
        }
    })
}

pub fn derive_field(input: &DeriveInput) -> Result<TokenStream> {
    let name = &input.ident;
    let (mut visits, mut visits_mut, mut prints) = (Vec::new(), Vec::new(), Vec::new());
    let mut holds_blocks = quote!(false);
    let mut add = |path: TokenStream, word: String, code: &FieldCode| {
        let FieldCode { pattern, visit, visit_mut, print, parse, nested, names, .. } = code;
        visits.push(quote!(#path #pattern => { #visit }));
        visits_mut.push(quote!(#path #pattern => { #visit_mut }));
        // Only structs report blocks: an enum may be recursive, and the constant would be too.
        if word.is_empty() {
            holds_blocks = nested.clone();
        }
        if names.is_empty() {
            prints.push(quote!(#path #pattern => printer.write(#word),));
            quote!(Ok(#path #parse))
        } else {
            prints.push(quote!(#path #pattern => printer.group(#word, |printer| { #print }),));
            quote!(parser.group(|parser| Ok(#path #parse)))
        }
    };
    let (parse, keyword) = match &input.data {
        Data::Struct(data) => {
            (add(quote!(Self), String::new(), &field_code(&data.fields)?), quote!())
        }
        Data::Enum(data) => {
            let words: Vec<_> = data.variants.iter().map(|v| snake_case(&v.ident)).collect();
            let mut parses = Vec::new();
            for (variant, word) in data.variants.iter().zip(&words) {
                let ident = &variant.ident;
                parses.push(add(quote!(Self::#ident), word.clone(), &field_code(&variant.fields)?));
            }
            let expected = format!("one of {}", words.join(", "));
            let parse = quote! {
                #(if parser.eat_word(#words) { return #parses; })*
                Err(parser.expected(#expected))
            };
            (parse, keyword(name, data, &words))
        }
        Data::Union(_) => return Err(Error::new_spanned(name, "a field is a struct or an enum")),
    };
    Ok(quote! {
        #[allow(unused_variables)]
        impl nanopass::Field for #name {
            const HOLDS_BLOCKS: bool = #holds_blocks;
            fn visit(&self, visitor: &mut dyn FnMut(nanopass::Id)) {
                match self { #(#visits)* }
            }
            fn visit_mut(&mut self, visitor: &mut dyn FnMut(nanopass::IdMut<'_>)) {
                match self { #(#visits_mut)* }
            }
            fn print(&self, printer: &mut nanopass::text::Printer<'_>) {
                match self { #(#prints)* }
            }
            fn parse(parser: &mut nanopass::text::Parser<'_>) -> nanopass::Result<Self> {
                #parse
            }
        }
        #keyword
    })
}

/// An enum with no fields can also be a form's mnemonic.
fn keyword(name: &syn::Ident, data: &DataEnum, words: &[String]) -> TokenStream {
    if data.variants.iter().any(|variant| !variant.fields.is_empty()) {
        return quote!();
    }
    let variants: Vec<_> = data.variants.iter().map(|variant| &variant.ident).collect();
    quote! {
        impl nanopass::Keyword for #name {
            fn keyword(&self) -> ::std::borrow::Cow<'static, str> {
                match self { #(Self::#variants => #words.into(),)* }
            }
            fn from_keyword(word: &str) -> Option<Self> {
                match word { #(#words => Some(Self::#variants),)* _ => None }
            }
        }
    }
}
