//! `ResourceDescriptorHeap` and `SamplerDescriptorHeap`. As with DXC, each type that is taken from one is an
//! array with no length, and all the arrays of a heap have one binding.

use crate::internal::*;
use first::{Request, Unbound};

/// From here on, what a request comes after is no other request but all of them.
pub const AFTER_ALL: u32 = u32::MAX - 3;

/// In the order in which they take free bindings.
#[derive(Clone, Copy)]
pub enum Heap {
    Resources,
    Samplers,
    Counters,
}

#[derive(Default)]
pub struct Heaps {
    arrays: FxHashMap<Type, Term>,
    /// The number of each heap's request.
    numbers: [Option<u32>; 3],
    /// Whether the resource that is being declared is such an array.
    pub is_declaring: bool,
}

impl Checker<'_> {
    /// `heap[index]`, if `base` is the name of a heap.
    pub(super) fn descriptor(
        &mut self,
        base: ExprId,
        index: ExprId,
        span: Span,
    ) -> Option<Checked<Term>> {
        let ExprKind::Name(path) = self.unit[base].kind else { return None };
        let is_sampler = match self.text(path.name) {
            _ if self.names.meaning(path.at).is_some() => return None,
            "ResourceDescriptorHeap" => false,
            "SamplerDescriptorHeap" => true,
            _ => return None,
        };
        let index = self
            .for_fxc(false, span, "descriptor heaps need shader model 6.6")
            .and_then(|()| self.rvalue(index));
        Some(index.and_then(|index| {
            Ok(Term::value(Type::Descriptor { is_sampler }, self.convert(index, U32.into())?, span))
        }))
    }

    /// Whether a heap holds a type. A struct there is a constant buffer.
    pub(super) fn is_in_heap(&self, ty: Type, is_sampler: bool) -> bool {
        match ty {
            Type::Sampler { .. } => is_sampler && !self.brings_texture(ty),
            Type::Image(..) | Type::Buffer(..) | Type::Scene => !is_sampler,
            Type::Struct(_) => !is_sampler && self.types.facts(ty).is_flat(),
            _ => false,
        }
    }

    /// The resource of type `to` that a descriptor stands for. Any other term stays as it is.
    #[inline]
    pub fn out_of_heap(&mut self, term: Term, to: Type) -> Checked<Term> {
        let (Type::Descriptor { is_sampler }, Held::Value(index)) = (term.ty, term.held) else {
            return Ok(term);
        };
        require!(
            self,
            self.is_in_heap(to, is_sampler),
            term.span,
            "this heap holds no `{}`",
            self.show(to)
        );
        let array = match self.hlsl.heaps.arrays.get(&to) {
            Some(&known) => known,
            None => self.heap_array(
                to,
                if is_sampler { Heap::Samplers } else { Heap::Resources },
                term.span,
            )?,
        };
        self.element(array, Term::value(U32, index, term.span), term.span)
    }

    fn heap_array(&mut self, element: Type, heap: Heap, span: Span) -> Checked<Term> {
        let label = if let Heap::Samplers = heap {
            "SamplerDescriptorHeap"
        } else {
            "ResourceDescriptorHeap"
        };
        let name = ast::Name::implied(self.unit.symbols.get(label).ok_or(Reported)?, span);
        let declared = Field {
            name,
            ty: self.array_of(element, Length::Runtime, span)?,
            qualifiers: Qualifiers::default(),
        };
        self.hlsl.heaps.is_declaring = true;
        let array = match element {
            Type::Struct(_) => self
                .uniform_buffer(label, &declared, false)
                .map(|(variable, rights)| Term::place(declared.ty, variable, rights, span)),
            _ => self.bound_object(&declared),
        };
        self.hlsl.heaps.is_declaring = false;
        let Held::Place(place, _) = array?.held else { return Err(Reported) };
        self.put_in_heap(place.as_var().ok_or(Reported)?, heap);
        self.hlsl.heaps.arrays.insert(element, array?);
        array
    }

    /// Whether a variable is one of the arrays of a heap.
    pub(super) fn is_of_heap(&self, variable: Var) -> bool {
        self.b
            .variable_as::<Unbound>(variable)
            .is_some_and(|unbound| unbound.request.after > Some(AFTER_ALL))
    }

    /// Gives a variable that has just been declared the binding of a heap.
    pub(super) fn put_in_heap(&mut self, variable: Var, heap: Heap) {
        let (named, default_set) =
            (self.options.hlsl.dxc.heaps[heap as usize], self.options.hlsl.set);
        // The stages of a library must agree on the bindings, whichever heaps each uses.
        let if_used = named.is_none() && !self.stage.is_ray_tracing();
        let Some(Unbound { request, .. }) = self.b.variable_mut(variable) else { return };
        *request = Request {
            number: *self.hlsl.heaps.numbers[heap as usize].get_or_insert(request.number),
            set: Some(named.map_or(default_set, |named| named.set)),
            exact: named.map(|named| named.binding),
            after: Some(AFTER_ALL + 1 + heap as u32),
            base: None,
            if_used,
            ..request.clone()
        };
    }
}
