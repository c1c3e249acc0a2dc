//! The binding that each resource gets, which may depend on all the others.

use crate::Conventions;
use crate::internal::*;
use nanopass::Id;

/// What a resource asks for.
#[derive(Clone)]
struct Request {
    label: Name,
    span: Span,
    wish: Wish,
    /// The variables that have its binding.
    variables: List<Var>,
}

/// Where a resource would be bound.
#[derive(Clone, Copy, Default)]
pub struct Wish {
    /// Its kind, as the letter of an HLSL register or, for what OpenGL tells apart besides, another.
    pub class: char,
    pub set: Option<u32>,
    /// The binding that the source names, which others may share.
    pub exact: Option<u32>,
    /// The binding that its register stands for, if that is free.
    pub preferred: Option<u32>,
    pub half: Option<Half>,
}

impl Wish {
    fn number(self) -> Option<u32> {
        self.exact.or(self.preferred)
    }

    fn as_written(self) -> Binding {
        Binding { set: self.set.unwrap_or(0), binding: self.number().unwrap_or(0) }
    }
}

/// A half of a combined descriptor.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Half {
    Texture,
    Sampler,
}

/// The numbers that the declarations so far ask for.
#[derive(Default)]
pub struct Requests {
    /// Each resource, with the binding that it was declared with.
    resources: Vec<(Request, Binding)>,
    /// The position there of each of GLSL's, which several files may declare.
    positions: FxHashMap<(char, Name), usize>,
    /// How many resources name no binding.
    unnumbered: u32,
    pub constant_ids: FxHashSet<u32>,
}

impl Checker<'_> {
    /// The binding of the resource called `label`, whose variable is the next to be declared.
    pub fn bind_resource(&mut self, label: &str, span: Span, wish: Wish) -> Binding {
        let (is_hlsl, requests, label) = (self.is_hlsl(), &mut self.requests, Name::from(label));
        let (count, variable) = (requests.resources.len(), Var::from_index(self.b.var_count()));
        let position = if is_hlsl {
            count
        } else {
            *requests.positions.entry((wish.class, label.clone())).or_insert(count)
        };
        if let Some((Request { wish: first, variables, .. }, binding)) =
            requests.resources.get_mut(position)
        {
            variables.push(variable);
            (first.set, first.exact) = (first.set.or(wish.set), first.exact.or(wish.exact));
            return *binding;
        }
        let number = wish.number();
        let guess =
            Binding { set: wish.set.unwrap_or(0), binding: number.unwrap_or(requests.unnumbered) };
        requests.unnumbered += u32::from(number.is_none());
        let binding = self.known.bindings.get(position).copied().unwrap_or(guess);
        requests.resources.push((
            Request { label, span, wish, variables: List::from_elem(variable, 1) },
            binding,
        ));
        binding
    }

    /// Whether a resource can have the very binding that it names, which `owner` has too. In OpenGL
    /// each kind has numbers of its own, and the application may rebind each resource alone.
    fn can_share(&self, wish: Wish, owner: Wish) -> bool {
        self.is_hlsl()
            || wish.set.is_some()
            || (wish.class == owner.class && !self.options.glsl.opengl)
    }

    /// Settles all bindings.
    pub(super) fn finish_bindings(&mut self) {
        let (requests, declared): (Vec<_>, Vec<_>) =
            std::mem::take(&mut self.requests.resources).into_iter().unzip();
        let bindings = match self.options.conventions {
            Conventions::Native => self.distinct_bindings(&requests),
            Conventions::Glslc { auto_bind_uniforms: true } => self.bindings_where_used(&requests),
            Conventions::Glslc { .. } => self.written_bindings(&requests),
        };
        self.known.is_new |= declared != bindings;
        self.known.bindings = bindings;
    }

    /// glslc's bindings: just what the source names. GLSL must name one, and HLSL that does not gets 0.
    fn written_bindings(&mut self, requests: &[Request]) -> Vec<Binding> {
        for Request { label, span, wish, .. } in requests {
            if wish.number().is_none() && !self.is_hlsl() {
                let what = if &**label == DEFAULT_BLOCK {
                    "a uniform needs a block with".into()
                } else {
                    format!("`{label}` needs")
                };
                self.error(
                    *span,
                    format!(
                        "{what} a `binding`; `-fauto-bind-uniforms` assigns those that are missing"
                    ),
                );
            }
        }
        requests.iter().map(|request| request.wish.as_written()).collect()
    }

    /// What `-fauto-bind-uniforms` gives: the lowest that no declaration names, to each resource that is used.
    fn bindings_where_used(&self, requests: &[Request]) -> Vec<Binding> {
        let mut bindings: Vec<_> =
            requests.iter().map(|request| request.wish.as_written()).collect();
        let named = requests.iter().filter(|request| request.wish.number().is_some());
        let (named, used): (FxHashSet<_>, _) =
            (named.map(|request| request.wish.as_written()).collect(), self.used_variables());
        let is_open = |request: &Request| {
            request.wish.number().is_none()
                && request.variables.iter().any(|var| used.contains(var))
        };
        let mut open: Vec<_> =
            requests.iter().zip(&mut bindings).filter(|(request, _)| is_open(request)).collect();
        // A counter is asked for where it is first used, and belongs where its buffer is declared.
        let positions: FxHashMap<_, _> =
            requests.iter().enumerate().rev().map(|(at, request)| (request.span, at)).collect();
        open.sort_by_key(|(request, _)| positions[&request.span]);
        let mut lowest = FxHashMap::<u32, u32>::default();
        for (_, binding) in open {
            let next = lowest.entry(binding.set).or_default();
            while named.contains(&Binding { binding: *next, ..*binding }) {
                *next += 1;
            }
            binding.binding = std::mem::replace(next, *next + 1);
        }
        bindings
    }

    /// The variables that the entry point names, or anything that it calls.
    fn used_variables(&self) -> FxHashSet<Var> {
        let (p, mut used) = (self.b.program(), FxHashSet::default());
        let (mut waiting, mut seen) = (vec![self.start], FxHashSet::default());
        while let Some(func) = waiting.pop() {
            p.walk(p.function(func).body, &mut |inst| {
                p.op(inst).visit(&mut |id| match id {
                    Id::Func(callee) if seen.insert(callee) => waiting.push(callee),
                    id => used.extend(id.var()),
                })
            });
        }
        used
    }

    /// Bindings that Vulkan can tell apart: those that are named, then registers, then the lowest that are free.
    fn distinct_bindings(&mut self, resources: &[Request]) -> Vec<Binding> {
        let key = |wish: Wish, number| (wish.set.unwrap_or(0), number);
        let mut owners = FxHashMap::<_, Request>::default();
        let mut numbers = vec![None; resources.len()];
        for (request, number) in resources.iter().zip(&mut numbers) {
            *number =
                request.wish.exact.filter(|&exact| match owners.get(&key(request.wish, exact)) {
                    Some(owner) => self.can_share(request.wish, owner.wish),
                    None => owners.insert(key(request.wish, exact), request.clone()).is_none(),
                });
        }
        for (request, number) in resources.iter().zip(&mut numbers) {
            let (None, Some(preferred)) = (*number, request.wish.preferred) else { continue };
            match owners.get_mut(&key(request.wish, preferred)).map(|owner| &mut owner.wish.half) {
                None => drop(owners.insert(key(request.wish, preferred), request.clone())),
                Some(half)
                    if half.zip(request.wish.half).is_some_and(|(one, other)| one != other) =>
                {
                    *half = None
                }
                Some(_) => continue,
            }
            *number = Some(preferred);
        }
        let (mut lowest, mut bindings) = (FxHashMap::<u32, u32>::default(), Vec::new());
        for (Request { label, span, wish, .. }, number) in resources.iter().zip(numbers) {
            let set = wish.set.unwrap_or(0);
            let binding = number.unwrap_or_else(|| {
                let lowest = lowest.entry(set).or_default();
                while owners.contains_key(&(set, *lowest)) {
                    *lowest += 1;
                }
                std::mem::replace(lowest, *lowest + 1)
            });
            if let (None, Some(wanted)) = (number, wish.number()) {
                let owner = &owners[&(set, wanted)].label;
                let message = format!(
                    "`{label}` gets binding {binding}, because `{owner}` has binding {wanted}"
                );
                // OpenGL and Direct3D number each kind apart, so for them nothing collides.
                match self.is_hlsl() {
_ if self.options.hlsl.for_direct3d => {}
true => self.diagnostics.warning(*span, message + "; `--shift` moves a class of registers"),
false if self.options.glsl.opengl => {}
false if self.lacks_reflection() => drop(self.error(*span, format!("`{label}` cannot have binding {wanted}, which `{owner}` has: `--opengl` numbers each kind apart, and `--reflect` reports the binding that it gets instead"))),
false => self.diagnostics.warning(*span, message),
}
            }
            bindings.push(Binding { set, binding });
        }
        bindings
    }
}
