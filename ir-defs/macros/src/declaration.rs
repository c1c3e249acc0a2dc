//! The syntax of `ir!`.

use crate::contents::Set;
use proc_macro2::TokenStream;
use syn::parse::{Parse, ParseStream};
use syn::punctuated::Punctuated;
use syn::{Attribute, Error, Ident, Path, Result, Token, Type, Visibility, braced, token};

pub const WORDS: [(&str, Set); 5] = [
    ("forms", Set::Forms),
    ("types", Set::Types),
    ("variables", Set::Variables),
    ("cases", Set::Cases),
    ("forbids", Set::Patterns),
];

/// The contents of one `ir!`.
pub struct Declarations(pub Vec<Declaration>);

impl Parse for Declarations {
    fn parse(input: ParseStream) -> Result<Self> {
        Ok(Self(input.parse_terminated(Declaration::parse, Token![;])?.into_iter().collect()))
    }
}

pub enum Origin {
    Header(Type),
    Base(Path),
}

pub struct Declaration {
    /// Its own tokens, and those of the declarations after it.
    pub rest: TokenStream,
    pub attributes: Vec<Attribute>,
    pub visibility: Visibility,
    pub name: Ident,
    pub origin: Origin,
    pub removed: Vec<(Set, Item)>,
    pub added: Vec<(Set, Item)>,
}

/// `Name`, or a group of cases: `Group { A, B }` or `Group for Form { A, B }`.
pub struct Item {
    pub path: Path,
    pub family: Option<Ident>,
    pub cases: Vec<Item>,
}

impl Item {
    pub fn name(&self) -> String {
        self.path.segments.last().map(|last| last.ident.to_string()).unwrap_or_default()
    }
}

impl Parse for Item {
    fn parse(input: ParseStream) -> Result<Self> {
        let path = input.parse()?;
        let family = input.parse::<Option<Token![for]>>()?.map(|_| input.parse()).transpose()?;
        let cases = if input.peek(token::Brace) { items(input)? } else { Vec::new() };
        Ok(Self { path, family, cases })
    }
}

fn items(input: ParseStream) -> Result<Vec<Item>> {
    let items;
    braced!(items in input);
    Ok(Punctuated::<Item, Token![,]>::parse_terminated(&items)?.into_iter().collect())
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
        let (mut removed, mut added) = (Vec::new(), Vec::new());
        while input.parse::<Option<Token![,]>>()?.is_some() && input.peek(Ident) {
            let word: Ident = input.parse()?;
            let Some(&(_, set)) = WORDS.iter().find(|(known, _)| word == known) else {
                let message = "expected `forms`, `types`, `variables`, `cases` or `forbids`";
                return Err(Error::new_spanned(word, message));
            };
            if input.parse::<Option<Token![-]>>()?.is_some() {
                removed.extend(items(input)?.into_iter().map(|item| (set, item)));
            }
            if input.parse::<Option<Token![+]>>()?.is_some() {
                added.extend(items(input)?.into_iter().map(|item| (set, item)));
            }
        }
        Ok(Self { rest, attributes, visibility, name, origin, removed, added })
    }
}
