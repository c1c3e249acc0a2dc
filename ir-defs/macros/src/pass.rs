//! `pass!`: the table that sends each form of a source IR to a rule, or carries it over.

use crate::fields::snake_case;
use crate::ir::Forms;
use proc_macro2::TokenStream;
use quote::{quote, quote_spanned};
use syn::parse::{Parse, ParseStream};
use syn::spanned::Spanned;
use syn::{Expr, Path, Result, Token};

/// `Pass: From => To`, and perhaps an expression that makes the pass.
pub struct Use {
    pass: Path,
    from: Path,
    to: Path,
    start: Option<Expr>,
}

impl Parse for Use {
    fn parse(input: ParseStream) -> Result<Self> {
        let pass = input.parse()?;
        input.parse::<Token![:]>()?;
        let from = input.parse()?;
        input.parse::<Token![=>]>()?;
        let to = input.parse()?;
        let start = input.parse::<Option<Token![,]>>()?.map(|_| input.parse()).transpose()?;
        Ok(Self { pass, from, to, start })
    }
}

pub fn request_forms(Use { pass, from, to, start }: &Use) -> TokenStream {
    let start = start.iter();
    quote!(#from! { (nanopass::pass_with_forms) #pass: #from => #to #(, #start)* })
}

pub fn dispatch(Use { pass, from, to, start }: &Use, forms: &Forms) -> TokenStream {
    let name = pass.segments.last().map(|segment| snake_case(&segment.ident));
    let rules = (0..forms.iter().flatten().count()).map(|position| {
        // Spanned, so that an error about any form points at the pass's name.
        quote_spanned! {pass.span()=>
            nanopass::dispatch::rule::<#pass, #to, _>(if false {
                type Form = <#from as nanopass::FormAt<#position, #from>>::Form;
                let probe = nanopass::dispatch::Probe::<#pass, Form, #to>(::std::marker::PhantomData);
                Some((&&&&probe).choose().checked())
            } else {
                None
            })
        }
    });
    let step = match start {
        Some(start) => quote!(rules.into_step_from(#name, move || #start)),
        None => quote!(rules.into_step(#name)),
    };
    quote! {{
        #[allow(unused_imports)]
        use nanopass::dispatch::{ByBrokenRule as _, ByCarrying as _, ByMissingRule as _, ByRule as _};
        #[allow(clippy::needless_borrow)]
        let rules = nanopass::dispatch::Rules::<#pass, #from, #to>::new(&[#(#rules),*]);
        #step
    }}
}
