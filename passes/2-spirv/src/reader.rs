//! What each id has become, and the functions.

use crate::control::Flow;
use crate::header::EntryPoint;
use crate::interface::Block as InterfaceBlock;
use crate::internal::*;
use crate::sharing::Access;

/// What a pointer points to.
#[derive(Clone, Copy)]
pub enum Pointer {
    Place(Place),
    /// A block of inputs or outputs, whose members are variables of their own, and perhaps one vertex of it.
    Block(Id, Option<Value>),
    /// An image, a coordinate and a sample.
    Texel(Place, Value, Option<Value>),
    /// A buffer in a heap whose contents have no type yet: the array over the heap, and an index.
    Descriptor(Id, Value),
}

impl Pointer {
    pub fn place(self) -> Read<Place> {
        if let Pointer::Place(place) = self {
            Ok(place)
        } else {
            unsupported("this use of a whole block, a texel or a descriptor")
        }
    }
}

#[derive(Clone, Copy)]
pub enum Made {
    Value(Value),
    Pointer(Pointer),
}

pub struct Reader<'a> {
    pub index: &'a Index,
    pub b: Builder<Source>,
    pub types: FxHashMap<crate::types::Key, TypeId>,
    pub globals: FxHashMap<Id, Pointer>,
    pub blocks: FxHashMap<Id, InterfaceBlock>,
    pub flow: Flow,
    pub has_shared_block: bool,
    pub sharing: FxHashMap<Id, crate::sharing::Sharing>,
    pub views: FxHashMap<crate::heaps::View, Var>,
    /// The ids that are in scope, and the order in which they came into it.
    made: FxHashMap<Id, Made>,
    scope: Vec<Id>,
    /// The locals that carry a value out of its block, and those of phis.
    carriers: FxHashMap<(Id, bool), Var>,
    functions: FxHashMap<Id, Func>,
    unread: Vec<Id>,
    depth: usize,
}

impl<'a> Reader<'a> {
    pub fn new(index: &'a Index, stage: Stage) -> Self {
        let (types, globals, blocks, flow, made, scope, carriers, functions, unread, depth) =
            Default::default();
        Self {
            index,
            b: Builder::new(Header { stage, ..Header::default() }),
            types,
            globals,
            blocks,
            flow,
            has_shared_block: false,
            sharing: FxHashMap::default(),
            views: FxHashMap::default(),
            made,
            scope,
            carriers,
            functions,
            unread,
            depth,
        }
    }

    pub fn module(mut self, entry: &EntryPoint) -> nanopass::Result<Module<Source>> {
        match self.all(entry) {
            Ok(main) => self.b.finish(main),
            Err(message) => {
                Err(self.b.take_error().unwrap_or_else(|| Diagnostic::error(self.b.span, message)))
            }
        }
    }

    fn all(&mut self, entry: &EntryPoint) -> Read<Func> {
        self.header(entry)?;
        self.survey_accesses()?;
        let initialised = self.declare_globals(entry)?;
        let main = self.function(entry.function)?;
        while let Some(id) = self.unread.pop() {
            self.define(id, if id == entry.function { &initialised } else { &[] })?;
        }
        Ok(main)
    }

    /// Fails once the builder has, since its ids name nothing from then on.
    pub fn checked<T>(&self, made: T) -> Read<T> {
        self.b.error().map_or(Ok(made), |error| Err(error.message.clone()))
    }

    /// Does something that a module can make recurse.
    pub fn deeper<T>(&mut self, work: impl FnOnce(&mut Self) -> Read<T>) -> Read<T> {
        if self.depth == nanopass::limits::NESTING {
            return Err(format!(
                "the SPIR-V nests too deeply: the limit is {} levels",
                nanopass::limits::NESTING
            ));
        }
        self.depth += 1;
        let result = work(self);
        self.depth -= 1;
        self.checked(result?)
    }

    /// A block that yields what `fill` gives. The ids that it makes go out of scope at its end.
    pub fn nested(&mut self, fill: impl FnOnce(&mut Self) -> Read<Option<Value>>) -> Read<Block> {
        let start = self.scope.len();
        self.b.open(&[]);
        let result = self.deeper(fill)?;
        self.scope.drain(start..).for_each(|id| _ = self.made.remove(&id));
        Ok(self.b.close(result.as_slice()))
    }

    fn parameters(&self, function: Id) -> Read<impl Iterator<Item = &'a Instruction> + use<'a>> {
        Ok(self.index.from(function)?[1..]
            .iter()
            .take_while(|of| of.code != Code::Label && of.code != Code::FunctionEnd)
            .filter(|of| of.code == Code::FunctionParameter))
    }

    fn function(&mut self, id: Id) -> Read<Func> {
        if let Some(&func) = self.functions.get(&id) {
            return Ok(func);
        }
        let (function, mut params, mut references) = (
            expect(Some(self.index.get(id)?).filter(|of| of.code == Code::Function), "a function")?,
            Vec::new(),
            Vec::new(),
        );
        for parameter in self.parameters(id)? {
            match self.pointee(parameter.ty)?.filter(|_| !self.is_address(parameter.ty)) {
                Some((class, pointee)) => references.push(self.held_type(class, pointee)?),
                None => params.push(self.ty(parameter.ty)?),
            }
        }
        let result = (self.index.get(function.ty)?.code != Code::TypeVoid)
            .then(|| self.ty(function.ty))
            .transpose()?;
        let name = self.index.name((id, None));
        let func = self.b.declare_function(
            name.split('(').next().unwrap_or_default(),
            &params,
            &references,
            result.as_slice(),
        );
        self.functions.insert(id, func);
        self.unread.push(id);
        Ok(func)
    }

    fn define(&mut self, id: Id, initialised: &[&Instruction]) -> Read {
        let func = self.functions[&id];
        let (mut params, mut references) =
            (self.b.define(func).into_iter(), self.b.function(func).references.clone().into_iter());
        (self.made, self.scope, self.carriers, self.flow) = Default::default();
        for parameter in self.parameters(id)? {
            let made = if self.pointee(parameter.ty)?.is_some() && !self.is_address(parameter.ty) {
                references.next().map(|place| Made::Pointer(Pointer::Place(place)))
            } else {
                params.next().map(Made::Value)
            };
            self.made.extend(made.map(|made| (parameter.id, made)));
        }
        initialised.iter().try_for_each(|variable| self.initialise(variable))?;
        let first = self
            .index
            .from(id)?
            .iter()
            .find(|of| matches!(of.code, Code::Label | Code::FunctionEnd));
        self.body(
            expect(first.filter(|first| first.code == Code::Label), "a function with a body")?.id,
        )?;
        let results = self.undefined_results(func);
        self.b.close(&results);
        self.checked(())
    }

    /// What a function gives where it ends with no `OpReturnValue`.
    pub fn undefined_results(&mut self, func: Func) -> Values {
        let types = self.b.function(func).results.clone();
        types.into_iter().map(|ty| self.undefined(ty)).collect()
    }

    pub fn undefined(&mut self, ty: TypeId) -> Value {
        let unset = self.b.local("undefined", ty);
        self.b.load(unset)
    }

    pub fn carrier(&mut self, id: Id, is_phi: bool) -> Read<Var> {
        if let Some(&var) = self.carriers.get(&(id, is_phi)) {
            return Ok(var);
        }
        let ty = self.ty(self.index.get(id)?.ty)?;
        let var = self.b.declare(self.index.name((id, None)), Local { ty });
        self.carriers.insert((id, is_phi), var);
        self.checked(var)
    }

    /// Whether an instruction is read again wherever its result is out of scope. No local can hold a logical pointer.
    fn is_made_again(&self, instruction: &Instruction) -> bool {
        let is_of = |codes: &[Code]| {
            self.index.get(instruction.ty).is_ok_and(|ty| codes.contains(&ty.code))
        };
        let loads_resource = || {
            self.index
                .get(instruction.operand(0)?)
                .and_then(|pointer| self.index.get(pointer.ty)?.operand(0))
                .map(|class| class == StorageClass::UniformConstant as u32)
        };
        self.index.is_global(instruction.id)
            || is_of(&[Code::TypePointer, Code::TypeUntypedPointerKHR])
                && !self.is_address(instruction.ty)
            || is_of(&[
                Code::TypeImage,
                Code::TypeSampler,
                Code::TypeSampledImage,
                Code::TypeAccelerationStructureKHR,
            ]) && match instruction.code {
                Code::Load => loads_resource() == Ok(true),
                code => matches!(code, Code::SampledImage | Code::Image | Code::CopyObject),
            }
    }

    fn find(&mut self, id: Id) -> Read<Made> {
        if let Some(made) =
            self.made.get(&id).copied().or(self.globals.get(&id).copied().map(Made::Pointer))
        {
            return Ok(made);
        }
        let instruction = self.index.get(id)?;
        if self.is_address_chain(instruction) {
            return self.chain_address(id).map(Made::Value);
        } else if instruction.code == Code::ConvertUToAccelerationStructureKHR {
            return unsupported(
                "an acceleration structure from an address, anywhere but in a ray,",
            );
        } else if !self.is_made_again(instruction) {
            let carrier = self.carrier(id, false)?;
            return Ok(Made::Value(self.b.load(carrier)));
        } else if matches!(instruction.code, Code::Variable | Code::FunctionParameter)
            || !(self.index.is_global(id) || self.flow.has_read(id))
        {
            return invalid(&format!("%{id} cannot be used here"));
        }
        let span = self.b.span;
        self.deeper(|this| this.instruction(instruction))?;
        self.b.span = span;
        expect(self.made.get(&id).copied(), "a value")
    }

    pub fn value(&mut self, id: Id) -> Read<Value> {
        if let Made::Value(value) = self.find(id)? {
            self.checked(value)
        } else {
            unsupported("a pointer as a value")
        }
    }

    pub fn values(&mut self, ids: &[Id]) -> Read<Values> {
        ids.iter().map(|&id| self.value(id)).collect()
    }

    pub fn pointer(&mut self, id: Id) -> Read<Pointer> {
        if let Made::Pointer(pointer) = self.find(id)? {
            Ok(pointer)
        } else {
            invalid("expected a pointer")
        }
    }

    /// What a load, a store or an atomic reaches.
    pub fn accessed(&mut self, id: Id, access: Access) -> Read<Pointer> {
        if self.is_address(self.index.get(id)?.ty) {
            self.at_address(id, access)
        } else {
            self.pointer(id)
        }
    }

    pub fn place(&mut self, id: Id) -> Read<Place> {
        self.accessed(id, Access::default())?.place()
    }

    /// Reads an instruction that does not end a block.
    pub fn instruction(&mut self, instruction: &Instruction) -> Read {
        if !self.index.is_global(instruction.id) {
            self.b.span = instruction.span;
        }
        let first = self.b.inst_count();
        let made = match self.result(instruction)? {
            None => return self.checked(()),
            Some(Made::Value(value)) => {
                self.checked(()).map(|()| self.relax(instruction, value, first))?;
                Made::Value(self.finished(instruction, value)?)
            }
            Some(pointer) => pointer,
        };
        self.made.insert(instruction.id, made);
        self.scope.push(instruction.id);
        self.flow.note_read(instruction.id);
        self.checked(())
    }

    /// Passes `RelaxedPrecision` on to what computes a value, unless that is older than the instruction `first`.
    fn relax(&mut self, instruction: &Instruction, value: Value, first: usize) {
        if self.index.mark((instruction.id, None), Mark::RelaxedPrecision).is_some()
            && self
                .b
                .column(self.b.type_of(value))
                .is_some_and(|of| of.scalar.bits() == 32 && of.scalar != Scalar::Bool)
            && let Some(inst) = self.b.definition(value.def()).filter(|inst| inst.index() >= first)
        {
            self.b.relax(inst);
        }
    }

    /// A value with the signedness of its declared type and its decorations, which has been put where other blocks find it.
    fn finished(&mut self, instruction: &Instruction, value: Value) -> Read<Value> {
        let ty = self.ty(instruction.ty)?;
        let mut value = self.checked(value).map(|value| self.like(value, ty))?;
        if self.b.type_of(value) != ty {
            return invalid("the result has another type");
        }
        if self.index.mark((instruction.id, None), Mark::NonUniform).is_some()
            && (self.b.is_opaque(ty) || self.b.numeric(ty).is_some_and(|of| of.scalar.is_integer()))
        {
            value = self.b.emit(NonUniform { value });
        }
        if self.index.escapes(instruction.id) && !self.is_made_again(instruction) {
            let carrier = self.carrier(instruction.id, false)?;
            self.b.store(carrier, value);
        }
        Ok(value)
    }

    pub fn result(&mut self, instruction: &Instruction) -> Read<Option<Made>> {
        type Topic<'a> = fn(&mut Reader<'a>, &Instruction) -> Read<Option<Value>>;
        let topics: [Topic<'a>; 9] = [
            Self::constant,
            Self::access,
            Self::composite,
            Self::conversion,
            Self::arithmetic,
            Self::cooperative,
            Self::sparse,
            Self::image,
            Self::collective,
        ];
        match instruction.code {
            Code::Phi => return self.phi(instruction).map(Some),
            Code::CopyObject | Code::ExpectKHR => {
                return self.find(instruction.operand(0)?).map(Some);
            }
            Code::Nop => {
                let value = self.intrinsic(
                    instruction.ty,
                    None,
                    instruction.opcode,
                    &instruction.operands,
                )?;
                return Ok(value.map(Made::Value));
            }
            // These are read where they are used.
            Code::ConvertUToAccelerationStructureKHR => return Ok(None),
            _ if self.is_address_chain(instruction) => return Ok(None),
            Code::FunctionCall => return Ok(self.call(instruction)?.map(Made::Value)),
            Code::ExtInst | Code::ExtInstWithForwardRefsKHR => {
                return Ok(self.extended(instruction)?.map(Made::Value));
            }
            _ => {}
        }
        if let Some(pointer) = self.address(instruction)? {
            return Ok(Some(Made::Pointer(pointer)));
        }
        for topic in topics {
            if let Some(value) = topic(self, instruction)? {
                return Ok(Some(Made::Value(value)));
            }
        }
        match self.request(instruction)? {
            Some(results) => Ok(results.first().copied().map(Made::Value)),
            None => self.effect(instruction).map(|()| None),
        }
    }

    fn call(&mut self, call: &Instruction) -> Read<Option<Value>> {
        let (function, mut arguments, mut references) =
            (self.function(call.operand(0)?)?, Values::new(), Vec::new());
        for &id in call.from(1) {
            match self.find(id)? {
                Made::Value(value) => arguments.push(value),
                Made::Pointer(_) => references.push(self.place(id)?),
            }
        }
        Ok(self
            .b
            .emit(Call { function, arguments, references: references.into() })
            .first()
            .copied())
    }
}
