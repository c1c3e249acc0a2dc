//! `vk::BufferPointer`, `vk::RawBufferLoad` and `vk::RawBufferStore`: memory that is reached by its address.

use crate::internal::*;
use ast::TypeArgument;

/// What a pointer points at.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Pointed {
    Type(Type),
    /// The struct with this name, once it is defined.
    Incomplete(Symbol),
}

#[derive(Default)]
pub struct Pointers {
    /// The entry of [`Types::references`] for each target and each alignment that is written.
    known: FxHashMap<Pointed, Vec<(Option<u32>, u32)>>,
    /// The names of the structs that are declared, and not yet defined.
    pub incomplete: FxHashSet<Symbol>,
    completed: FxHashMap<Symbol, Type>,
}

impl Checker<'_> {
    /// Declares `struct S;` or `typedef struct S T;` where `S` is not defined yet, and says whether it is that.
    pub(super) fn forward_declaration(
        &mut self,
        variables: &ast::Variables,
        is_typedef: bool,
    ) -> bool {
        let ast::TypeKind::StructName(name) = variables.ty.ty.kind else { return false };
        if self.is_fxc()
            || self.look_up(name.at).is_some()
            || !(is_typedef || variables.declarators.is_empty())
        {
            return false;
        }
        self.hlsl.pointers.incomplete.insert(name.symbol);
        variables
            .declarators
            .iter()
            .for_each(|alias| self.bind(alias.name, Ok(Entity::Incomplete(name.symbol))));
        true
    }

    /// Whether a function is a prototype that names a struct before its definition. Nothing can call it yet.
    pub(super) fn awaits_struct(&self, function: &ast::Function) -> bool {
        let is_incomplete = |written: &ast::QualifiedType| match written.ty.kind {
            ast::TypeKind::StructName(name) => self.look_up(name.at).is_none(),
            ast::TypeKind::Named(path, _) => {
                self.look_up(path.at).is_none()
                    && self.hlsl.pointers.incomplete.contains(&path.name)
            }
            _ => false,
        };
        let mut types = function.parameters.iter().map(|of| &of.ty).chain([&function.result]);
        !self.is_fxc() && function.body.is_none() && types.any(is_incomplete)
    }

    /// The struct that was only declared when an alias was made of it.
    pub fn completed(&mut self, name: Symbol, span: Span) -> Checked<Type> {
        self.hlsl
            .pointers
            .completed
            .get(&name)
            .copied()
            .map_or_else(|| fail!(self, span, "`{}` is not defined yet", self.text(name)), Ok)
    }

    /// Lets the pointers to a struct that has just been defined reach it.
    pub(super) fn complete(&mut self, name: Symbol, ty: Type) {
        let pointers = &mut self.hlsl.pointers;
        pointers.incomplete.remove(&name);
        pointers.completed.insert(name, ty);
        let Some(waiting) = pointers.known.remove(&Pointed::Incomplete(name)) else { return };
        for &(alignment, id) in &waiting {
            self.types.references[id as usize].target =
                self.target_of(ty, alignment, Span::NONE).ok();
        }
        self.hlsl.pointers.known.insert(Pointed::Type(ty), waiting);
    }

    /// With no alignment, a pointer promises that of the largest scalar that it points at.
    fn target_of(&mut self, contents: Type, alignment: Option<u32>, span: Span) -> Checked<Target> {
        require!(
            self,
            self.types.facts(contents).is_flat(),
            span,
            "a `{}` cannot be at an address",
            self.show(contents)
        );
        require!(
            self,
            alignment.is_none_or(u32::is_power_of_two),
            span,
            "an alignment is a power of two"
        );
        let (least, mut qualifiers) = (
            self.lay_out(contents, Rules::Packed, true, span)?.alignment as u32,
            Qualifiers::default(),
        );
        qualifiers.set(Tag::ReferenceAlign, alignment.unwrap_or(least), span, None);
        qualifiers.set(Tag::RowMajor(!self.packs_rows()), 0, span, None);
        Ok(Target { contents, rules: self.storage_rules(), qualifiers })
    }

    fn pointer_to(&mut self, pointed: Pointed, alignment: Option<u32>, span: Span) -> Checked<u32> {
        if let Some(&(_, id)) = self
            .hlsl
            .pointers
            .known
            .get(&pointed)
            .and_then(|all| all.iter().find(|one| one.0 == alignment))
        {
            return Ok(id);
        }
        let (name, target) = match pointed {
            Pointed::Type(ty) => (self.show(ty), Some(self.target_of(ty, alignment, span)?)),
            Pointed::Incomplete(name) => (self.text(name).into(), None),
        };
        let id = self.types.references.len() as u32;
        self.types
            .references
            .push(Reference { name: format!("vk::BufferPointer<{name}>").into(), target });
        self.hlsl.pointers.known.entry(pointed).or_default().push((alignment, id));
        Ok(id)
    }

    /// `vk::BufferPointer<T, alignment>`
    pub(super) fn pointer_type(&mut self, arguments: &[TypeArgument], span: Span) -> Checked<Type> {
        let ([pointed] | [pointed, _]) = arguments else {
            return fail!(self, span, "a pointer takes a type, and perhaps an alignment");
        };
        let alignment =
            arguments.get(1).map(|alignment| self.counted_argument(alignment, span)).transpose()?;
        let name = match pointed {
            TypeArgument::Type(ast::QualifiedType {
                ty: ast::Type { kind: ast::TypeKind::Named(path, _), .. },
                ..
            }) => match self.look_up(path.at) {
                Some(&Entity::Incomplete(name)) => Some(name),
                Some(_) => None,
                None => Some(path.name),
            },
            _ => None,
        };
        let pointed = match name {
            Some(name) if self.hlsl.pointers.incomplete.contains(&name) => {
                Pointed::Incomplete(name)
            }
            _ => Pointed::Type(self.type_argument(pointed)?.0),
        };
        self.pointer_to(pointed, alignment, span).map(Type::Reference)
    }

    /// `vk::static_pointer_cast<T>(pointer)`, or `vk::reinterpret_pointer_cast`.
    pub(super) fn pointer_cast(
        &mut self,
        name: &str,
        written: &[TypeArgument],
        arguments: &[ExprId],
        span: Span,
    ) -> Checked<Term> {
        let (ty, arguments) = (self.pointer_type(written, span)?, self.pending(arguments)?);
        self.with_site(name, &arguments, 0, span, |this, site| match this.next_argument(site)? {
            pointer @ Term { ty: Type::Reference(_), .. } => this.at_address(ty, &[pointer], span),
            other => this.inapplicable(site, other),
        })
    }

    /// `vk::RawBufferLoad<T>(address, alignment)`, or `vk::RawBufferStore<T>(address, value, alignment)`.
    pub(super) fn raw_access(
        &mut self,
        name: &str,
        written: &[TypeArgument],
        arguments: &[ExprId],
        span: Span,
    ) -> Checked<Term> {
        require!(self, written.len() <= 1, span, "`{name}` takes one type");
        let (ty, arguments) = (
            written.first().map(|ty| self.type_argument(ty)).transpose()?.map(|(ty, _)| ty),
            self.pending(arguments)?,
        );
        self.with_site(name, &arguments, 0, span, |this, site| {
            let address = Term::value(U64, this.argument(site, U64)?, span);
            let value = name.ends_with("Store").then(|| this.next_argument(site)).transpose()?;
            let ty = ty.or(value.map(|value| value.ty)).unwrap_or(U32.into());
            let alignment =
                if site.remaining() > 0 { this.count_argument(site, "an alignment")? } else { 4 };
            let id = this.pointer_to(Pointed::Type(ty), Some(alignment), span)?;
            let memory = this
                .at_address(Type::Reference(id), &[address], span)
                .and_then(|pointer| this.dereference(id, pointer))?;
            match value {
                Some(value) => this.assign(memory, value).map(|_| Term::void(span)),
                None => this.settled(memory),
            }
        })
    }
}
