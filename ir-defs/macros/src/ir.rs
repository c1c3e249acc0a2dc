//! `ir!`: an IR's marker type, and the macro that tells later declarations its forms.
//!
//! A macro cannot look inside a type, so each IR comes with a macro of the same name, which passes
//! the names of its forms to a callback. Their types travel as `<Base as FormAt<N, _>>::Form`, so
//! that a derived IR needs nothing in scope but its base and the forms that it adds. rustc compares each
//! two such projections for overlap, so IRs that are declared together skip that detour.

use crate::fields::summary;
use proc_macro2::TokenStream;
use quote::{ToTokens, format_ident, quote, quote_spanned};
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

/// The contents of one `ir!`.
pub struct Ladder(Vec<Declaration>);

impl Parse for Ladder {
    fn parse(input: ParseStream) -> Result<Self> {
        Ok(Self(input.parse_terminated(Declaration::parse, Token![;])?.into_iter().collect()))
    }
}

struct Declaration {
    /// Its own tokens, and those of the declarations after it.
    rest: TokenStream,
    attributes: Vec<Attribute>,
    visibility: Visibility,
    name: Ident,
    origin: Origin,
    removed: Forms,
    added: Forms,
}

impl Parse for Declaration {
    fn parse(input: ParseStream) -> Result<Self> {
        let rest = input.fork().parse()?;
        let (attributes, visibility, name) =
            (input.call(Attribute::parse_outer)?, input.parse()?, input.parse()?);
        let origin = if input.parse::<Option<Token![for]>>()?.is_some() {
            Origin::Header(input.parse()?)
        } else {
            input.parse::<Token![:]>()?;
            Origin::Base(input.parse()?)
        };
        let (mut removed, mut added) = (Forms::default(), Forms::default());
        while input.parse::<Option<Token![,]>>()?.is_some() && input.peek(Ident) {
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
        Ok(Self { rest, attributes, visibility, name, origin, removed, added })
    }
}

fn names(input: ParseStream) -> Result<Punctuated<Ident, Token![,]>> {
    let names;
    braced!(names in input);
    Punctuated::parse_terminated(&names)
}

/// A form of an IR.
#[derive(Clone)]
struct Member {
    name: Ident,
    /// The IR outside this `ir!` that it comes from, and its position there.
    inherited: Option<(Path, usize)>,
}

impl Member {
    /// Its type, which is asked for on behalf of `heir`.
    fn ty(&self, heir: &Ident) -> TokenStream {
        match &self.inherited {
            Some((base, position)) => quote!(<#base as nanopass::FormAt<#position, #heir>>::Form),
            None => self.name.to_token_stream(),
        }
    }
}

/// What an IR hands on to those that are derived from it.
#[derive(Clone)]
struct Contents {
    header: TokenStream,
    sets: [Vec<Member>; 3],
}

impl Contents {
    fn of_base(base: &Path, forms: Forms) -> Self {
        let mut positions = 0..;
        let sets = forms.map(|names| {
            let member =
                |(name, position)| Member { name, inherited: Some((base.clone(), position)) };
            names.into_iter().zip(&mut positions).map(member).collect()
        });
        Self { header: quote!(<#base as nanopass::Ir>::Header), sets }
    }

    fn changed_by(mut self, ir: &Declaration) -> Result<Self> {
        for (set, members) in self.sets.iter_mut().enumerate() {
            let word = SETS[set].0;
            for form in &ir.removed[set] {
                let missing = || {
                    Error::new_spanned(form, format!("`{form}` is not among the base IR's {word}"))
                };
                members
                    .remove(members.iter().position(|one| one.name == *form).ok_or_else(missing)?);
            }
            for form in &ir.added[set] {
                if members.iter().any(|one| one.name == *form) {
                    return Err(Error::new_spanned(
                        form,
                        format!("`{form}` is already among the IR's {word}"),
                    ));
                }
                members.push(Member { name: form.clone(), inherited: None });
            }
        }
        Ok(self)
    }
}

/// `inherited` has the forms of the first declaration's base, if its macro has been asked.
pub fn declare(Ladder(irs): &Ladder, mut inherited: Option<Forms>) -> Result<TokenStream> {
    let (mut declared, mut output) = (Vec::<(&Ident, Contents)>::new(), TokenStream::new());
    for ir in irs {
        let start = match (&ir.origin, inherited.take()) {
            (Origin::Header(header), _) => {
                Contents { header: quote!(#header), sets: Default::default() }
            }
            (Origin::Base(base), Some(forms)) => Contents::of_base(base, forms),
            (Origin::Base(base), None) => {
                match declared.iter().find(|(name, _)| base.is_ident(*name)) {
                    Some((_, contents)) => contents.clone(),
                    None => {
                        let rest = &ir.rest;
                        return Ok(quote!(#output #base! { (nanopass::ir_with_base) #rest }));
                    }
                }
            }
        };
        let contents = start.changed_by(ir)?;
        output.extend(define(ir, &contents));
        declared.push((&ir.name, contents));
    }
    Ok(output)
}

fn define(ir: &Declaration, Contents { header, sets }: &Contents) -> TokenStream {
    let Declaration { attributes, visibility, name, .. } = ir;
    let definitions = (0..3).map(|set| define_set(name, SETS[set].1, &sets[set]));
    let infos = (0..3).map(|set| {
        let checked = format_ident!("{}_info", SETS[set].0);
        // Spanned, so that a form in the wrong set is reported at its name.
        let info = |member: &Member| {
            let ty = member.ty(name);
            quote_spanned!(member.name.span()=> nanopass::erased::#checked::<#ty>())
        };
        let infos = sets[set].iter().map(info);
        quote!(&[#(#infos),*])
    });
    let (positions, types): (Vec<_>, Vec<_>) =
        sets.iter().flatten().map(|member| member.ty(&format_ident!("Heir"))).enumerate().unzip();
    let lists = sets.iter().map(|members| {
        let names = members.iter().map(|member| &member.name);
        quote!([#(#names)*])
    });

    let (title, summary) = (name.to_string(), summary(attributes));
    let callback = format_ident!("__forms_of_{name}");
    let export = matches!(visibility, Visibility::Public(_)).then(|| quote!(#[macro_export]));
    quote! {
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
    }
}

fn define_set(name: &Ident, meaning: &str, members: &[Member]) -> TokenStream {
    let types: Vec<_> = members.iter().map(|member| member.ty(name)).collect();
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
