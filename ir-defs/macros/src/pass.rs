//! `pass!`: the match that sends each form of a source IR to a rule, or carries it over.

use crate::fields::snake_case;
use crate::ir::Forms;
use proc_macro2::TokenStream;
use quote::{quote, quote_spanned};
use syn::parse::{Parse, ParseStream};
use syn::spanned::Spanned;
use syn::{Path, Result, Token};

/// `Pass: From => To`.
pub struct Use {
    pass: Path,
    from: Path,
    to: Path,
}

impl Parse for Use {
    fn parse(input: ParseStream) -> Result<Self> {
        let pass = input.parse()?;
        input.parse::<Token![:]>()?;
        let from = input.parse()?;
        input.parse::<Token![=>]>()?;
        Ok(Self { pass, from, to: input.parse()? })
    }
}

pub fn request_forms(Use { pass, from, to }: &Use) -> TokenStream {
    quote!(#from! { (nanopass::pass_with_forms) #pass: #from => #to })
}

pub fn dispatch(Use { pass, from, to }: &Use, forms: &Forms) -> TokenStream {
    let name = pass.segments.last().map(|segment| snake_case(&segment.ident));
    let matches = forms.iter().zip([quote!(Op), quote!(Type), quote!(Variable)]).map(|(forms, set)| {
        // Spanned, so that an error about any form points at the pass's name.
        let apply = quote_spanned! {pass.span()=>
            (&&&&nanopass::dispatch::Probe::<#pass, _, #to>::of(form)).choose().apply(pass, b, form)
        };
        let [pass, b, form] = ["pass", "b", "form"].map(|name| syn::Ident::new(name, pass.span()));
        quote! {
            |#pass, #b, any| {
                type Set = <#from as nanopass::Ir>::#set;
                match *any { #(Set::#forms(ref #form) => #apply,)* }
            }
        }
    });
    quote! {{
        #[allow(unused_imports)]
        use nanopass::dispatch::{ByBrokenRule as _, ByCarrying as _, ByMissingRule as _, ByRule as _};
        #[allow(unused_variables, clippy::needless_borrow)]
        let rules = nanopass::dispatch::Rules::<#pass, #from, #to>(#(#matches),*);
        rules.into_step(#name)
    }}
}
