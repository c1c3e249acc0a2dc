//! `ir!`: an IR's marker type, and the macro that tells later declarations its forms.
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

/// The word for each of an IR's three sets, and its forms' trait.
const SETS: [(&str, &str); 3] =
    [("forms", "Operation"), ("types", "TypeForm"), ("variables", "Declaration")];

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
    let definitions = (0..3).map(|set| define_set(name, SETS[set].1, &sets[set]));
    let infos = (0..3).map(|set| {
        let checked = format_ident!("{}_info", SETS[set].0);
        // Spanned, so that a form in the wrong set is reported at its name.
        let info =
            |(form, ty): &Member| quote_spanned!(form.span()=> nanopass::erased::#checked::<#ty>());
        let infos = sets[set].iter().map(info);
        quote!(&[#(#infos),*])
    });
    let (positions, types): (Vec<_>, Vec<_>) =
        passed_on.iter().flatten().map(|(_, ty)| ty).enumerate().unzip();
    let lists = sets.iter().map(|members| {
        let names = members.iter().map(|(name, _)| name);
        quote!([#(#names)*])
    });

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
            const NAME: &'static str = #title;
            const INFO: &'static nanopass::IrInfo = {
                static INFO: nanopass::IrInfo =
                    nanopass::IrInfo::new::<#header>(#title, #summary, [#(#infos),*]);
                &INFO
            };
        }
        #(impl<Heir> nanopass::FormAt<#positions, Heir> for #name { type Form = #types; })*
        #(#definitions)*
    })
}

fn define_set(name: &Ident, meaning: &str, members: &[Member]) -> TokenStream {
    let types: Vec<_> = members.iter().map(|(_, ty)| ty).collect();
    let (meaning, count) = (format_ident!("{meaning}"), types.len());
    quote! {
            impl<V, R> nanopass::Accept<dyn nanopass::#meaning, V, R> for #name
            where
                #(V: nanopass::Visit<#types, Output = R>,)*
            {
                fn handler(position: usize) -> fn(&dyn ::std::any::Any, &mut V) -> R {
                    let handlers: &[fn(&dyn ::std::any::Any, &mut V) -> R; #count] =
                        &const { [#(nanopass::handle::<#types, V>),*] };
                    handlers[position]
                }
            }

            #(impl nanopass::Has<#types> for #name {})*
    }
}
