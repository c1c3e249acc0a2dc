//! Layouts, places, atomics and barriers.

use crate::*;
use nanoshade_ir::irs::VulkanOffsets;

const NUMBERS: &str = "%0 = constant 0u\n%1 = constant 1u\n%2 = constant 2u";

#[test]
fn matrices_keep_their_layout() {
    for (scalar, order) in
        [("f32", ""), ("f32", ", row_major"), ("i32", ""), ("u32", ", row_major")]
    {
        let globals = format!(
            r#"!0 = record("B", [("m", sequence(stored_matrix({scalar}, 3, 2, stride=16{order}), 3, stride=48), 16),
                ("t", stored_matrix({scalar}, 2, 3, stride=16), 160)])
            $data = buffer storage((set=0, binding=0)), !0"#
        );
        let body = format!(
            "{NUMBERS}
            &all = member_of $data, 0
            &t = member_of $data, 1
            &a = element_of &all, %0
            &b = element_of &all, %1
            &c = element_of &all, %2
            %a = load &a
            store &b, %a
            %t = transpose %a
            store &t, %t
            &from = element_of &c, %2
            &to = element_of &c, %0
            %column = load &from
            store &to, %column
            &middle = element_of &c, %1
            %cell = load_component &middle, %0
            store_component &from, %1, %cell"
        );
        let words: Vec<_> = (0..48u8).map(|n| f32::from(n).to_bits()).collect();
        assert_ne!(emitted("compute", &globals, &body).agreed(&words), words);
    }
}

#[test]
fn a_record_may_be_a_block_and_a_member() {
    let shader = emitted(
        "compute",
        r#"!0 = record("Inner", [("a", u32, 0), ("b", u32, 8)])
        !1 = record("Outer", [("count", u32, 0), ("items", sequence(!0, runtime, stride=12), 4)])
        $data = buffer storage((set=0, binding=0)), !1, qualifiers=[coherent, restrict]"#,
        &format!(
            "{NUMBERS}
            &items = member_of $data, 1
            &item = element_of &items, %1
            &b = member_of &item, 1
            %length = array_length &items
            store &b, %length"
        ),
    );
    assert_eq!(shader.agreed(&[0; 10]), [0, 0, 0, 0, 0, 0, 3, 0, 0, 0]);
    assert_eq!(shader.count(Op::AccessChain), 1);
    let all_ways = emitted(
        "compute",
        r#"!0 = record("Inner", [("a", f32x4, 0)])
        !1 = record("Outer", [("inner", !0, 0)])
        $u = buffer uniform((set=1, binding=2)), !0
        $s = buffer storage((set=0, binding=0)), !0, qualifiers=[read_only]
        $p = buffer push_constants, !1"#,
        "",
    );
    assert_eq!(all_ways.count(Op::TypeStruct), 4);
    assert_eq!(all_ways.decorations(Decoration::NonWritable).len(), 1);
}

#[test]
fn arrays_of_bare_sequences_are_wrapped() {
    let shader = emitted_as::<VulkanOffsets>(
        "compute",
        "$all = buffer storage((set=0, binding=0)), descriptors(sequence(u32, runtime, stride=4), runtime)
        $id = varying in, u32, (built_in(local_invocation_index))",
        "%id = load $id
        %marked = non_uniform %id
        %index = add [%marked, %id]
        &one = slot $all, [%index]
        %length = array_length &one
        &word = offset $all, %id, descriptor=%index
        store &word, %length",
    );
    use Capability::*;
    shader.needs(&[
        RuntimeDescriptorArray,
        ShaderNonUniform,
        StorageBufferArrayDynamicIndexing,
        StorageBufferArrayNonUniformIndexing,
    ]);
    assert_eq!(shader.decorations(Decoration::NonUniform).len(), 3);
}

#[test]
fn every_atomic_works_on_a_lane() {
    let ops =
        "add and or xor signed_min signed_max unsigned_min unsigned_max exchange exchange exchange";
    let mut body = format!("{NUMBERS}\n%v = constant 4294967285u\n%hit = constant 6u\n");
    for (n, op) in ops.split(' ').enumerate() {
        let comparator =
            [", comparator=%hit", ", comparator=%1"].get(n.wrapping_sub(9)).unwrap_or(&"");
        body += &format!(
            "%n{n} = constant {n}u\n&p{n} = element_of $data, %n{n}
            %old{n} = atomic {op}, &p{n}, %v, lane=%1{comparator}\nstore_component &p{n}, %0, %old{n}\n"
        );
    }
    let globals = "$data = buffer storage((set=0, binding=0)), sequence(u32x2, runtime, stride=8)";
    assert_eq!(
        emitted("compute", globals, &body).agreed(&[0, 6].repeat(11))[18..],
        [6, 4294967285, 6, 6]
    );
}

#[test]
fn a_barrier_orders_shared_memory() {
    let shader = emitted(
        r#"compute, modes=[local_size(constant(0, "size", 8), 1, 1)]"#,
        &format!(
            "{DATA}\n$id = varying in, u32, (built_in(local_invocation_index))
            $tile = shared sequence(u32, 8)"
        ),
        "%id = load $id
        %7 = constant 7u
        &mine = element_of $tile, %id
        store &mine, %id
        barrier wait, shared
        %other = sub [%7, %id]
        &theirs = element_of $tile, %other
        %old = atomic add, &theirs, %7
        barrier device, buffers, images
        &out = element_of $data, %id
        store &out, %old",
    );
    assert_eq!(shader.agreed(&[0; 8]), [7, 6, 5, 4, 3, 2, 1, 0]);
    assert!(
        shader
            .decorations(Decoration::BuiltIn)
            .contains(&&[spirv::BuiltIn::WorkgroupSize as u32][..])
    );
}

#[test]
fn locals_have_names_only_on_request() {
    let body = "$hidden = in_memory u32\n%0 = constant 0u\nstore $hidden, %0";
    let module = parse::<Ssa>(&text("Ssa", "compute", DATA, body));
    for debug_names in [false, true] {
        let debug = debug_names.then(Default::default);
        let words =
            emit(&module, &Options { entry: "start".into(), debug, ..Options::default() }).unwrap();
        let bytes: Vec<_> = words.iter().flat_map(|word| word.to_le_bytes()).collect();
        let has = |name| String::from_utf8_lossy(&bytes).contains(name);
        assert_eq!([has("start\0"), has("data\0"), has("hidden\0")], [true, true, debug_names]);
    }
}

#[test]
fn what_vulkan_forbids_is_refused() {
    let uniform = "$u = buffer uniform((set=0, binding=0)), sequence(u32x4, 2, stride=16)";
    let store = format!("{NUMBERS}\n&p = element_of $u, %0\nstore_component &p, %0, %1");
    refused("compute", uniform, &store, "`u` cannot be written", "store_component");
    refused("compute", &uniform.replace(" 2,", " runtime,"), "", "runtime array", "$u");
    let atomic = format!("$l = in_memory u32\n{NUMBERS}\n%old = atomic add, $l, %1");
    refused("compute", "", &atomic, "an atomic works only on", "atomic");
    refused("vertex", "$s = shared u32", "", "cannot have a shared variable", "$s");
}
