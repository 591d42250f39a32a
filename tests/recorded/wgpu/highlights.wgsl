// Finds the rows of a picture that are brighter than a threshold, and writes each of them out mirrored.

const WIDTH = 64u;

struct Settings {
    threshold: u32,
    gain: u32,
}

struct Bright {
    count: u32,
    rows: array<u32>,
}

@group(0) @binding(1) var<uniform> settings: Settings;
@group(0) @binding(4) var picture: texture_2d<u32>;
@group(1) @binding(2) var<storage, read_write> totals: array<u32>;
@group(1) @binding(3) var<storage, read_write> bright: Bright;
@group(1) @binding(6) var<storage, read_write> workgroups: array<u32, 3>;
@group(1) @binding(9) var<storage, read_write> mirrored: array<u32>;

var<workgroup> partial: array<u32, WIDTH>;

@compute @workgroup_size(WIDTH)
fn sum_rows(@builtin(local_invocation_index) x: u32, @builtin(workgroup_id) group: vec3u) {
    partial[x] = textureLoad(picture, vec2u(x, group.x), 0).r;
    for (var stride = WIDTH / 2u; stride > 0u; stride /= 2u) {
        workgroupBarrier();
        if x < stride {
            partial[x] += partial[x + stride];
        }
    }
    if x == 0u {
        totals[group.x] = partial[0];
    }
}

@compute @workgroup_size(1)
fn choose_rows() {
    for (var row = 0u; row < arrayLength(&totals); row++) {
        if totals[row] > settings.threshold {
            bright.rows[bright.count] = row;
            bright.count++;
        }
    }
    workgroups = array(bright.count, 1u, 1u);
}

@compute @workgroup_size(WIDTH)
fn mirror_rows(@builtin(local_invocation_index) x: u32, @builtin(workgroup_id) group: vec3u) {
    let texel = textureLoad(picture, vec2u(WIDTH - 1u - x, bright.rows[group.x]), 0).r;
    mirrored[group.x * WIDTH + x] = texel * settings.gain;
}
