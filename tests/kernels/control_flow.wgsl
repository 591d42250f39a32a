// A wave operation in every kind of control flow. Each has an operand of its own.
enable subgroups;

fn leaf(t: u32) -> u32 {
    if t % 3 == 0 {
        return subgroupAdd(t + 1);
    }
    return subgroupAdd(t + 2);
}

fn search(t: u32) -> u32 {
    for (var i = 0u; i < 3; i++) {
        if i == t % 4 {
            return leaf(t);
        }
    }
    return 0;
}

@compute @workgroup_size(150)
fn main(@builtin(local_invocation_index) t: u32) {
    if t % 2 == 0 {
        if t % 3 == 0 {
            _ = subgroupAdd(t + 3);
        } else {
            _ = subgroupAdd(t + 4);
        }
        _ = subgroupAdd(t + 5);
    }
    switch t % 5 {
        case 0: { _ = subgroupAdd(t + 6); }
        case 1, default: { _ = subgroupAdd(t + 8); }
        case 3: {
            if t % 2 == 0 { break; }
            _ = subgroupAdd(t + 7);
        }
    }
    var i = 0u;
    loop {
        if (t + i) % 3 == 0 { continue; }
        for (var j = 0u; j < t % 3; j++) {
            _ = subgroupAdd(t + 9);
        }
        if t % 7 == i {
            _ = subgroupAdd(t + 10);
            break;
        }
        continuing {
            _ = subgroupAdd(t + 11);
            i++;
            break if i > t % 4;
        }
    }
    let found = search(t);
    _ = subgroupAdd(t + 12);
    if t % 4 == 2 { return; }
    _ = subgroupAdd(t + 13);
}
