//! What the macros know of an IR, and how they tell each other.
//!
//! A macro cannot look inside a type, so each IR comes with a macro of the same name, which passes
//! its [`Contents`] to a callback as a string. Types travel by position, as
//! `<Base as FormAt<N, _>>::Form`, so a derived IR needs nothing in scope but its base and
//! the forms that it adds.

use proc_macro2::TokenStream;
use quote::{ToTokens, quote};
use syn::parse::{Parse, ParseStream};
use syn::{LitStr, Path, Result};

/// What kind of thing a member is.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Set {
    Forms,
    Types,
    Variables,
    Cases,
    /// A group of cases. An IR has it if it has all of them.
    Groups,
    Patterns,
}

impl Set {
    const ALL: [Set; 6] =
        [Set::Forms, Set::Types, Set::Variables, Set::Cases, Set::Groups, Set::Patterns];

    pub fn is_of_forms(self) -> bool {
        matches!(self, Set::Forms | Set::Types | Set::Variables)
    }
}

/// Something that an IR of a ladder may have.
#[derive(Clone)]
pub struct Member {
    pub name: String,
    pub set: Set,
    /// The group of a case.
    pub group: Option<usize>,
    /// The form that a case is a row of, if rules can be written for it.
    pub family: Option<usize>,
}

/// The members of a ladder, and which of them one IR has.
#[derive(Clone, Default)]
pub struct Contents {
    pub members: Vec<Member>,
    /// Its forms and cases, and the patterns that it forbids, as positions among `members`.
    pub present: Vec<usize>,
}

impl Contents {
    /// The present members of a set.
    pub fn of(&self, set: Set) -> impl Iterator<Item = usize> {
        self.present.iter().copied().filter(move |&at| self.members[at].set == set)
    }

    /// The cases that the IR lacks.
    pub fn lacking(&self) -> Vec<usize> {
        let is_lacking =
            |at: &usize| self.members[*at].set == Set::Cases && !self.present.contains(at);
        (0..self.members.len()).filter(is_lacking).collect()
    }

    /// Makes the type `set` stand for all cases but `lacking`, and for the groups that are whole.
    pub fn case_set(&self, set: &impl ToTokens, lacking: &[usize]) -> TokenStream {
        let is_kept = |&at: &usize| match self.members[at].set {
            Set::Cases => !lacking.contains(&at),
            Set::Groups => lacking.iter().all(|&case| self.members[case].group != Some(at)),
            _ => false,
        };
        let kept = (0..self.members.len()).filter(is_kept);
        quote!(#(impl nanopass::cases::Contains<nanopass::cases::Number<#kept>> for #set {})*)
    }
}

/// The type of the member at a position in the ladder of `base`, asked for on behalf of `heir`.
pub fn inherited(base: &Path, position: usize, heir: &impl ToTokens) -> TokenStream {
    quote!(<#base as nanopass::FormAt<#position, #heir>>::Form)
}

impl ToTokens for Contents {
    fn to_tokens(&self, tokens: &mut TokenStream) {
        let number = |at: Option<usize>| at.map(|at| at.to_string()).unwrap_or_default();
        let member = |Member { name, set, group, family }: &Member| {
            format!("{name}:{}:{}:{} ", *set as usize, number(*group), number(*family))
        };
        let members: String = self.members.iter().map(member).collect();
        let present: String = self.present.iter().map(|at| format!("{at} ")).collect();
        tokens.extend(quote!(#members #present));
    }
}

impl Parse for Contents {
    fn parse(input: ParseStream) -> Result<Self> {
        let (members, present): (LitStr, LitStr) = (input.parse()?, input.parse()?);
        let member = |text: &str| {
            let mut parts = text.split(':');
            let name = parts.next()?.into();
            let mut number = || parts.next()?.parse::<usize>().ok();
            Some(Member { name, set: Set::ALL[number()?], group: number(), family: number() })
        };
        let members: Option<_> = members.value().split_whitespace().map(member).collect();
        let present: Option<_> =
            present.value().split_whitespace().map(|at| at.parse().ok()).collect();
        let (members, present) = members.zip(present).ok_or(input.error("expected an IR"))?;
        Ok(Self { members, present })
    }
}

/// What an IR's macro hands to its callback.
pub struct WithContents<T>(pub Contents, pub T);

impl<T: Parse> Parse for WithContents<T> {
    fn parse(input: ParseStream) -> Result<Self> {
        Ok(Self(input.parse()?, input.parse()?))
    }
}
