//! `ir!`: an IR's enums, and the macro that tells later declarations its forms.
//!
//! A macro cannot look inside a type, so each IR comes with a macro of the same name, which passes
//! the names of its forms to a callback. Their types travel as `<Base as FormAt<N, _>>::Form`, so
//! that a derived IR needs nothing in scope but its base and the forms that it adds.

use crate::fields::summary;
use proc_macro2::TokenStream;
use quote::{format_ident, quote, quote_spanned};
use syn::parse::{Parse, ParseStream};
use syn::punctuated::Punctuated;
use syn::{Attribute, Error, Ident, Path, Result, Token, Type, Visibility, braced, bracketed};

/// The word for each of an IR's three sets, its associated type, and its forms' trait.
const SETS: [(&str, &str, &str); 3] = [
    ("forms", "Op", "Operation"),
    ("types", "Type", "TypeForm"),
    ("variables", "Variable", "Declaration"),
];

/// The names in each set.
pub type Forms = [Vec<Ident>; 3];

/// What an IR's macro hands to its callback.
pub struct WithForms<T> {
    pub forms: Forms,
    pub rest: T,
}

impl<T: Parse> Parse for WithForms<T> {
    fn parse(input: ParseStream) -> Result<Self> {
        let mut forms = Forms::default();
        for set in &mut forms {
            let names;
            bracketed!(names in input);
            while !names.is_empty() {
                set.push(names.parse()?);
            }
        }
        Ok(Self { forms, rest: input.parse()? })
    }
}

enum Origin {
    Header(Type),
    Base(Path),
}

pub struct Declaration {
    tokens: TokenStream,
    attributes: Vec<Attribute>,
    visibility: Visibility,
    name: Ident,
    origin: Origin,
    removed: Forms,
    added: Forms,
}

impl Parse for Declaration {
    fn parse(input: ParseStream) -> Result<Self> {
        let tokens = input.fork().parse()?;
        let (attributes, visibility, name) =
            (input.call(Attribute::parse_outer)?, input.parse()?, input.parse()?);
        let origin = if input.parse::<Option<Token![for]>>()?.is_some() {
            Origin::Header(input.parse()?)
        } else {
            input.parse::<Token![:]>()?;
            Origin::Base(input.parse()?)
        };
        let (mut removed, mut added) = (Forms::default(), Forms::default());
        while input.parse::<Option<Token![,]>>()?.is_some() && !input.is_empty() {
            let word: Ident = input.parse()?;
            let set = SETS.iter().position(|(name, ..)| word == name);
            let set = set.ok_or_else(|| {
                Error::new_spanned(word, "expected `forms`, `types` or `variables`")
            })?;
            if input.parse::<Option<Token![-]>>()?.is_some() {
                removed[set].extend(names(input)?);
            }
            if input.parse::<Option<Token![+]>>()?.is_some() {
                added[set].extend(names(input)?);
            }
        }
        Ok(Self { tokens, attributes, visibility, name, origin, removed, added })
    }
}

fn names(input: ParseStream) -> Result<Punctuated<Ident, Token![,]>> {
    let names;
    braced!(names in input);
    Punctuated::parse_terminated(&names)
}

/// A form's name and type.
type Member = (Ident, TokenStream);

/// Inherited types are asked for on behalf of `heir`.
fn members(ir: &Declaration, inherited: &Forms, heir: &Ident) -> Result<[Vec<Member>; 3]> {
    let mut sets: [Vec<Member>; 3] = Default::default();
    let mut position = 0usize;
    for (set, members) in sets.iter_mut().enumerate() {
        let word = SETS[set].0;
        if let Some(form) = ir.removed[set].iter().find(|form| !inherited[set].contains(form)) {
            return Err(Error::new_spanned(
                form,
                format!("`{form}` is not among the base IR's {word}"),
            ));
        }
        for form in &inherited[set] {
            if let (false, Origin::Base(base)) = (ir.removed[set].contains(form), &ir.origin) {
                members.push((
                    form.clone(),
                    quote!(<#base as nanopass::FormAt<#position, #heir>>::Form),
                ));
            }
            position += 1;
        }
        for form in &ir.added[set] {
            if members.iter().any(|(name, _)| name == form) {
                return Err(Error::new_spanned(
                    form,
                    format!("`{form}` is already among the IR's {word}"),
                ));
            }
            members.push((form.clone(), quote!(#form)));
        }
    }
    Ok(sets)
}

pub fn declare(ir: &Declaration, inherited: Option<&Forms>) -> Result<TokenStream> {
    let Declaration { tokens, attributes, visibility, name, .. } = ir;
    let header = match (&ir.origin, inherited) {
        (Origin::Base(base), None) => {
            return Ok(quote!(#base! { (nanopass::ir_with_base) #tokens }));
        }
        (Origin::Base(base), Some(_)) => quote!(<#base as nanopass::Ir>::Header),
        (Origin::Header(header), _) => quote!(#header),
    };
    let inherited = inherited.cloned().unwrap_or_default();
    let sets = members(ir, &inherited, name)?;
    let passed_on = members(ir, &inherited, &format_ident!("Heir"))?;
    let enums = SETS.map(|(_, kind, _)| format_ident!("{name}{kind}"));
    let definitions = (0..3).map(|set| define_set(ir, &enums[set], SETS[set].2, &sets[set]));
    let (positions, types): (Vec<_>, Vec<_>) =
        passed_on.iter().flatten().map(|(_, ty)| ty).enumerate().unzip();
    let lists = sets.iter().map(|members| {
        let names = members.iter().map(|(name, _)| name);
        quote!([#(#names)*])
    });
    let [op, ty, variable] = &enums;
    let (title, summary) = (name.to_string(), summary(attributes));
    let callback = format_ident!("__forms_of_{name}");
    let export = matches!(visibility, Visibility::Public(_)).then(|| quote!(#[macro_export]));
    Ok(quote! {
        #[doc(hidden)]
        #export
        macro_rules! #callback {
            (($($callback:tt)*) $($rest:tt)*) => { $($callback)*! { #(#lists)* $($rest)* } };
        }
        #[doc(hidden)]
        #[allow(unused_imports)]
        #visibility use #callback as #name;

        #(#attributes)*
        #[derive(Clone, Copy, Debug)]
        #visibility enum #name {}

        impl nanopass::Ir for #name {
            type Header = #header;
            type Op = #op;
            type Type = #ty;
            type Variable = #variable;
            const NAME: &'static str = #title;
            const SUMMARY: &'static str = #summary;
        }
        #(impl<Heir> nanopass::FormAt<#positions, Heir> for #name { type Form = #types; })*
        #(#definitions)*
    })
}

fn define_set(ir: &Declaration, set: &Ident, meaning: &str, members: &[Member]) -> TokenStream {
    let Declaration { visibility, name, .. } = ir;
    let (forms, types): (Vec<_>, Vec<_>) = members.iter().cloned().unzip();
    let interned = (meaning != "Declaration").then(|| quote!(#[derive(PartialEq, Eq, Hash)]));
    let doc = format!("Any `{meaning}` of [`{name}`](enum@{name}).");
    let meaning = format_ident!("{meaning}");
    // Spanned, so that an error about a form points at its name.
    let arms = |binding: TokenStream| {
        let arm = |form: &Ident| quote_spanned!(form.span()=> Self::#form(#binding form) => form,);
        forms.iter().map(arm).collect::<TokenStream>()
    };
    let positions: Vec<_> = (0..forms.len()).collect();
    let (shared, unique) = (arms(quote!(ref)), arms(quote!(ref mut)));
    quote! {
        #[doc = #doc]
        #[derive(Clone)]
        #interned
        #[allow(missing_docs, clippy::large_enum_variant, clippy::enum_variant_names)]
        #visibility enum #set { #(#forms(#types),)* }

        #[allow(unused_variables)]
        impl nanopass::Set<dyn nanopass::#meaning> for #set {
            const FORMS: &'static [nanopass::FormInfo] = &[#(<#types as nanopass::Form>::INFO),*];
            const IDS: &'static [nanopass::FormId] = &[#(nanopass::FormId::of::<#types>()),*];
            #[inline]
            fn position(&self) -> usize {
                match *self { #(Self::#forms(_) => #positions,)* }
            }
            fn as_dyn(&self) -> &(dyn nanopass::#meaning + 'static) {
                match *self { #shared }
            }
            fn as_dyn_mut(&mut self) -> &mut (dyn nanopass::#meaning + 'static) {
                match *self { #unique }
            }
            fn at(position: usize, form: &dyn ::std::any::Any) -> Option<Self> {
                match position {
                    #(#positions => nanopass::dispatch::copy_of::<#types>(form).map(Self::#forms),)*
                    _ => None,
                }
            }
        }

        #[allow(unused_variables)]
        impl<V, R> nanopass::Accept<V, R> for #set where #(V: nanopass::Visit<#types, Output = R>,)* {
            fn accept(&self, visitor: &mut V) -> R {
                match *self { #(Self::#forms(ref form) => nanopass::Visit::<#types>::visit(visitor, form),)* }
            }
        }

        #(impl nanopass::Has<#types> for #name {
            #[inline]
            fn wrap(form: #types) -> #set { #set::#forms(form) }
        })*
    }
}
