//! `pass!`: the table that sends each form of a source IR to a rule, or carries it over.

use crate::contents::{Contents, Set, inherited};
use crate::fields::snake_case;
use proc_macro2::TokenStream;
use quote::{ToTokens, quote, quote_spanned};
use syn::parse::{Parse, ParseStream};
use syn::spanned::Spanned;
use syn::{Expr, LitBool, Path, Result, Token};

/// `Pass: From => To`, and perhaps an expression that makes the pass.
pub struct Use {
    /// Whether its rules are compiled for any IR, and not for the target.
    is_generic: LitBool,
    pass: Path,
    from: Path,
    to: Path,
    start: Option<Expr>,
}

impl Parse for Use {
    fn parse(input: ParseStream) -> Result<Self> {
        let (is_generic, pass) = (input.parse()?, input.parse()?);
        input.parse::<Token![:]>()?;
        let from = input.parse()?;
        input.parse::<Token![=>]>()?;
        let to = input.parse()?;
        let start = input.parse::<Option<Token![,]>>()?.map(|_| input.parse()).transpose()?;
        Ok(Self { is_generic, pass, from, to, start })
    }
}

impl ToTokens for Use {
    fn to_tokens(&self, tokens: &mut TokenStream) {
        let Self { is_generic, pass, from, to, start } = self;
        let start = start.iter();
        tokens.extend(quote!(#is_generic #pass: #from => #to #(, #start)*));
    }
}

impl Use {
    pub fn ask_for_target(&self) -> TokenStream {
        let to = &self.to;
        quote!(#to! { (nanopass::pass_with_target) #self })
    }

    pub fn ask_for_source(&self, target: &Contents) -> TokenStream {
        let from = &self.from;
        quote!(#from! { (nanopass::pass_with_irs) #target #self })
    }

    pub fn dispatch(&self, source: &Contents, target: &Contents) -> TokenStream {
        let Self { is_generic, pass, from, to, start } = self;
        let mut dropped = target.lacking();
        dropped.retain(|case| source.present.contains(case));
        let kept = match dropped[..] {
            [] => quote!(
                type Kept = nanopass::AllCases;
            ),
            _ => {
                let impls = source.case_set(&quote!(Kept), &dropped);
                quote!(enum Kept {} #impls)
            }
        };
        let name = pass.segments.last().map(|segment| snake_case(&segment.ident));
        let start = start
            .as_ref()
            .map_or(quote!(::std::default::Default::default), |start| quote!(move || #start));
        let compiled_for = match is_generic.value {
            true => quote!(nanopass::AnyIr<<#to as nanopass::Ir>::Header>),
            false => quote!(#to),
        };
        let findings = tree(&self.probes(source));
        let is_new = |&at: &usize| {
            source.of(Set::Patterns).all(|old| source.members[old].name != target.members[at].name)
        };
        let removed = target.of(Set::Patterns).filter(is_new).map(|at| {
            let pattern = inherited(to, at, to);
            quote_spanned!(pass.span()=> nanopass::dispatch::removes::<#pass, #pattern>();)
        });
        quote! {{
            #[allow(unused_imports)]
            use nanopass::dispatch::choices::*;
            #kept
            #(#removed)*
            #[allow(clippy::needless_borrow)]
            let rules = nanopass::dispatch::Rules::<#pass, #compiled_for>::found_by(|| #findings);
            rules.into_step::<#from, #to>(#name, #start)
        }}
    }

    /// A question about each member of the source's ladder. A row comes before its form, so that its
    /// rule is tried first.
    fn probes(&self, source: &Contents) -> Vec<TokenStream> {
        let (Self { pass, from, to, .. }, Contents { members, present }) = (self, source);
        let probe = |at: usize| {
            let (member, form) = (&members[at], inherited(from, at, from));
            let has_rows = members.iter().any(|other| other.family == Some(at));
            let kept = if has_rows { quote!(nanopass::AllCases) } else { quote!(Kept) };
            let is_met = present.contains(&at)
                && member.family.map_or(member.set.is_of_forms(), |form| present.contains(&form));
            let is_replaced = members[at + 1..].iter().any(|later| later.name == member.name);
            // Spanned, so that an error about any form points at the pass's name.
            let probe =
                quote_spanned!(pass.span()=> nanopass::dispatch::Probe::<#pass, #form, #to>::NEW);
            Some(match member.set {
                _ if is_met => {
                    quote_spanned!(pass.span()=> (&&&&#probe).choose().checked::<#kept>())
                }
                Set::Groups | Set::Patterns => return None,
                _ if is_replaced => return None,
                _ => quote_spanned!(pass.span()=> (&&#probe).never_met().checked::<#from>()),
            })
        };
        let (rows, others): (Vec<_>, Vec<_>) =
            (0..members.len()).partition(|&at| members[at].family.is_some());
        rows.into_iter().chain(others).filter_map(probe).collect()
    }
}

/// Pairs of pairs, with `leaves` in order.
fn tree(leaves: &[TokenStream]) -> TokenStream {
    match leaves {
        [] => quote!(nanopass::dispatch::NoRule),
        [only] => only.clone(),
        _ => {
            let (left, right) = leaves.split_at(leaves.len() / 2);
            let (left, right) = (tree(left), tree(right));
            quote!((#left, #right))
        }
    }
}
