//! `ir!`: each IR's marker type, and the macro that tells later declarations its contents.

use crate::contents::{Contents, Member, Set, inherited};
use crate::declaration::{Declaration, Declarations, Item, Origin, WORDS};
use crate::fields::summary;
use proc_macro2::TokenStream;
use quote::{ToTokens, format_ident, quote, quote_spanned};
use syn::spanned::Spanned;
use syn::{Error, Path, Result, Visibility};

/// IRs that are declared together. They share one list of members, and name their own directly,
/// because rustc is slow to tell inherited ones apart.
#[derive(Default)]
struct Ladder<'a> {
    /// The IR outside that it starts from.
    base: Option<&'a Path>,
    header: TokenStream,
    members: Vec<Member>,
    /// The path of each member that is not inherited.
    paths: Vec<Option<&'a Path>>,
    /// Each IR, with what its base has and what it has.
    rungs: Vec<(&'a Declaration, Vec<usize>, Vec<usize>)>,
}

/// `base` has the contents of the first declaration's base, if its macro has been asked.
pub fn declare(
    Declarations(irs): &Declarations,
    mut base: Option<Contents>,
) -> Result<TokenStream> {
    let mut ladder = Ladder::default();
    for ir in irs {
        let rest = &ir.rest;
        let before = match (&ir.origin, base.take()) {
            (Origin::Header(header), _) if ladder.rungs.is_empty() => {
                ladder.header = quote!(#header);
                Vec::new()
            }
            (Origin::Header(_), _) => return Ok(quote!(#ladder nanopass::ir! { #rest })),
            (Origin::Base(path), Some(Contents { members, present })) => {
                let (header, paths) =
                    (quote!(<#path as nanopass::Ir>::Header), vec![None; members.len()]);
                ladder = Ladder { base: Some(path), header, members, paths, ..ladder };
                present
            }
            (Origin::Base(path), None) => {
                match ladder.rungs.iter().find(|(known, ..)| path.is_ident(&known.name)) {
                    Some((.., present)) => present.clone(),
                    None => return Ok(quote!(#ladder #path! { (nanopass::ir_with_base) #rest })),
                }
            }
        };
        let present = ladder.change(before.clone(), ir)?;
        ladder.rungs.push((ir, before, present));
    }
    Ok(quote!(#ladder))
}

impl<'a> Ladder<'a> {
    fn change(&mut self, mut present: Vec<usize>, ir: &'a Declaration) -> Result<Vec<usize>> {
        let refusal = |set, item: &Item, fault| {
            let word = WORDS.iter().find(|row| row.1 == set).map_or("", |row| row.0);
            Err(Error::new_spanned(&item.path, format!("`{}` is {fault} {word}", item.name())))
        };
        for (set, item) in &ir.removed {
            match present.iter().position(|&at| self.is(at, *set, item)) {
                Some(position) => present.remove(position),
                None => return refusal(*set, item, "not among the base IR's"),
            };
        }
        for (set, item) in &ir.added {
            if present.iter().any(|&at| self.is(at, *set, item)) {
                return refusal(*set, item, "already among the IR's");
            }
            // An inherited form may only share its name with the one that is meant.
            let is_known = |&at: &usize| {
                self.is(at, *set, item)
                    && (self.paths[at].is_some() || self.members[at].set == Set::Cases)
            };
            match (0..self.members.len()).rfind(is_known) {
                Some(at) => present.push(at),
                None if *set != Set::Cases => present.push(self.add(*set, item, None, None)),
                None if matches!(ir.origin, Origin::Header(_)) => {
                    self.add_cases(item, &mut present)
                }
                None => return refusal(*set, item, "new, and only a first IR can declare"),
            }
        }
        Ok(present)
    }

    /// Whether an item names a member. A case may be named among the forms or the types.
    fn is(&self, at: usize, set: Set, item: &Item) -> bool {
        let member = &self.members[at];
        member.name == item.name()
            && (member.set == set || member.set == Set::Cases && set.is_of_forms())
    }

    fn add(
        &mut self,
        set: Set,
        item: &'a Item,
        group: Option<usize>,
        family: Option<usize>,
    ) -> usize {
        self.members.push(Member { name: item.name(), set, group, family });
        self.paths.push(Some(&item.path));
        self.members.len() - 1
    }

    fn add_cases(&mut self, item: &'a Item, present: &mut Vec<usize>) {
        if item.cases.is_empty() {
            return present.push(self.add(Set::Cases, item, None, None));
        }
        let named = |name| self.members.iter().position(|member| name == &member.name);
        let (family, group) =
            (item.family.as_ref().and_then(named), self.add(Set::Groups, item, None, None));
        present
            .extend(item.cases.iter().map(|case| self.add(Set::Cases, case, Some(group), family)));
    }

    fn ty(&self, at: usize, heir: &impl ToTokens) -> TokenStream {
        match (self.paths[at], self.base) {
            (None, Some(base)) => inherited(base, at, heir),
            (path, _) => quote!(#path),
        }
    }

    /// The marker type of one IR, and its macro.
    fn define(&self, ir: &Declaration, contents: &Contents) -> TokenStream {
        let Declaration { attributes, visibility, name, .. } = ir;
        let callback = format_ident!("__contents_of_{name}");
        let export = matches!(visibility, Visibility::Public(_)).then(|| quote!(#[macro_export]));
        quote! {
            #[doc(hidden)]
            #export
            macro_rules! #callback {
                (($($callback:tt)*) $($rest:tt)*) => { $($callback)*! { #contents $($rest)* } };
            }
            #[doc(hidden)]
            #[allow(unused_imports)]
            #visibility use #callback as #name;

            #(#attributes)*
            #[derive(Clone, Copy, Debug)]
            #visibility enum #name {}
        }
    }

    /// The `IrInfo` of one IR.
    fn describe(&self, ir: &Declaration, contents: &Contents) -> TokenStream {
        let Self { header, .. } = self;
        let list = |members: Vec<usize>, function: &str| {
            let function = format_ident!("{function}");
            // Spanned, so that a form in the wrong set is reported at its name.
            let infos = members.into_iter().map(|at| {
                let (ty, span) = (self.ty(at, &ir.name), self.paths[at].span());
                quote_spanned!(span=> nanopass::erased::#function::<#ty>())
            });
            quote!(&[#(#infos),*])
        };
        let forms =
            [(Set::Forms, "op_info"), (Set::Types, "type_info"), (Set::Variables, "variable_info")]
                .map(|(set, function)| list(contents.of(set).collect(), function));
        let lacks = list(contents.lacking(), "case_info");
        let forbids = list(contents.of(Set::Patterns).collect(), "pattern_info");
        let (title, summary) = (ir.name.to_string(), summary(&ir.attributes));
        quote!(nanopass::IrInfo::new::<#header>(#title, #summary, [#(#forms),*], #lacks, #forbids))
    }

    /// The traits that say what one IR has.
    fn members_of(&self, ir: &Declaration, contents: &Contents) -> TokenStream {
        let name = &ir.name;
        let types = |set| contents.of(set).map(|at| self.ty(at, name)).collect::<Vec<_>>();
        let meanings =
            [(Set::Forms, "Operation"), (Set::Types, "TypeForm"), (Set::Variables, "Declaration")];
        let sets = meanings.map(|(set, meaning)| {
            let (types, meaning) = (types(set), format_ident!("{meaning}"));
            let count = types.len();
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
                #(impl nanopass::Holds<#types> for #name {})*
            }
        });
        let patterns = types(Set::Patterns);
        quote!(#(#sets)* #(impl nanopass::Forbids<#patterns> for #name {})*)
    }
}

impl ToTokens for Ladder<'_> {
    fn to_tokens(&self, tokens: &mut TokenStream) {
        let irs = || self.rungs.iter().map(|(ir, ..)| ir);
        let public = irs().find(|ir| matches!(ir.visibility, Visibility::Public(_)));
        let Some(keeper) = public.or(irs().next()).map(|ir| &ir.name) else { return };
        for (at, member) in self.members.iter().enumerate() {
            let ty = self.ty(at, &quote!(Heir));
            tokens.extend(
                quote!(impl<Heir> nanopass::FormAt<#at, Heir> for #keeper { type Form = #ty; }),
            );
            if self.base.is_none() && matches!(member.set, Set::Cases | Set::Groups) {
                tokens.extend(quote! {
                    impl nanopass::cases::Numbered for #ty { type Number = nanopass::cases::Number<#at>; }
                });
            }
        }
        for (ir, before, present) in &self.rungs {
            let [before, contents] = [before, present].map(|present| Contents {
                members: self.members.clone(),
                present: present.clone(),
            });
            let (name, header, lacking) = (&ir.name, &self.header, contents.lacking());
            let cases = match &ir.origin {
                _ if lacking.is_empty() => quote!(nanopass::AllCases),
                Origin::Base(base) if lacking == before.lacking() => {
                    quote!(<#base as nanopass::Ir>::Cases)
                }
                _ => {
                    // If the IR were its own set, rustc would blame the form and not the case.
                    let (set, visibility) = (format_ident!("CasesOf{name}"), &ir.visibility);
                    tokens.extend([
                        quote!(#[doc(hidden)] #visibility enum #set {}),
                        contents.case_set(&set, &lacking),
                    ]);
                    quote!(#set)
                }
            };
            let mut changes = ir.removed.iter().chain(&ir.added);
            if let (Origin::Base(base), true) =
                (&ir.origin, changes.all(|of| of.0 == Set::Patterns))
            {
                tokens.extend(quote!(impl nanopass::Refines<#base> for #name {}));
            }
            if name != keeper {
                tokens.extend(quote! {
                    impl<const AT: usize, Heir> nanopass::FormAt<AT, Heir> for #name where #keeper: nanopass::FormAt<AT, Heir> {
                        type Form = <#keeper as nanopass::FormAt<AT, Heir>>::Form;
                    }
                });
            }
            let (title, info) = (name.to_string(), self.describe(ir, &contents));
            tokens.extend([self.define(ir, &contents), self.members_of(ir, &contents)]);
            tokens.extend(quote! {
                impl nanopass::Ir for #name {
                    type Header = #header;
                    type Cases = #cases;

                    const NAME: &'static str = #title;
                    const INFO: &'static nanopass::IrInfo = {
                        static INFO: nanopass::IrInfo = #info;
                        &INFO
                    };
                }
            });
        }
    }
}
