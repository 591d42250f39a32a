//! Converts between an [`Arrangement`] and the tree that `egui_tiles` draws and lets the user change.

use egui::Id;
use egui_tiles::{Container, Linear, LinearDir, Tile, TileId, Tiles, Tree};

use crate::app::arrangement::{Arrangement, Part, Tab};

pub fn to_tree(arrangement: &Arrangement) -> Tree<Tab> {
    let mut tiles = Tiles::default();
    let root = insert(&mut tiles, arrangement);
    Tree::new(Id::unique("dock"), root, tiles)
}

fn insert(tiles: &mut Tiles<Tab>, arrangement: &Arrangement) -> TileId {
    match arrangement {
        Arrangement::Pane(tabs) => {
            let children = tabs.iter().map(|&tab| tiles.insert_pane(tab)).collect();
            tiles.insert_tab_tile(children)
        }
        Arrangement::Row(parts) => insert_split(tiles, LinearDir::Horizontal, parts),
        Arrangement::Column(parts) => insert_split(tiles, LinearDir::Vertical, parts),
    }
}

fn insert_split(tiles: &mut Tiles<Tab>, direction: LinearDir, parts: &[Part]) -> TileId {
    // `egui_tiles` gives a dropped tile the share 1, so that is made the average.
    let average = parts.iter().map(|part| part.share).sum::<f32>() / parts.len() as f32;
    let mut split = Linear::new(direction, Vec::new());
    for part in parts {
        let child = insert(tiles, &part.contents);
        split.add_child(child);
        split.shares.set_share(child, part.share / average);
    }
    tiles.insert_container(split)
}

/// The tabs in a tile, at any depth.
pub fn tabs_in(tiles: &Tiles<Tab>, tile: TileId) -> Vec<Tab> {
    match tiles.get(tile) {
        Some(Tile::Pane(tab)) => vec![*tab],
        Some(Tile::Container(container)) => container.children().flat_map(|&child| tabs_in(tiles, child)).collect(),
        None => Vec::new(),
    }
}

/// The arrangement of a tile, unless it holds no tab. `dropped` are the tabs that the user has just moved.
pub fn to_arrangement(tiles: &Tiles<Tab>, tile: TileId, dropped: &[Tab]) -> Option<Arrangement> {
    match tiles.get(tile)? {
        Tile::Pane(tab) => Some(Arrangement::Pane(vec![*tab])),
        Tile::Container(Container::Linear(split)) => {
            let mut parts = Vec::new();
            for &child in &split.children {
                if let Some(contents) = to_arrangement(tiles, child, dropped) {
                    parts.push(contents.with_share(split.shares[child]));
                }
            }
            match split.dir {
                _ if parts.len() <= 1 => parts.pop().map(|only| only.contents),
                LinearDir::Horizontal => Some(Arrangement::Row(parts)),
                LinearDir::Vertical => Some(Arrangement::Column(parts)),
            }
        }
        Tile::Container(stack) => {
            let children = stack.children().filter_map(|&child| to_arrangement(tiles, child, dropped));
            children.reduce(|earlier, later| stack_up(earlier, later, dropped))
        }
    }
}

/// Joins two things that `egui_tiles` has put behind tabs of one pane.
///
/// It lets a whole split be such a tab, as when Watch is dropped on the lower half of Value. That split would vanish
/// behind the tabs next to Value. So the split takes the pane's place, and those tabs stay with Value.
fn stack_up(mut earlier: Arrangement, mut later: Arrangement, dropped: &[Tab]) -> Arrangement {
    if let Arrangement::Pane(tabs) = &earlier {
        main_pane(&mut later, dropped).splice(0..0, tabs.iter().copied());
        return later;
    }
    main_pane(&mut earlier, dropped).extend(later.panes().concat());
    earlier
}

/// The largest pane that was there before the drop.
fn main_pane<'a>(arrangement: &'a mut Arrangement, dropped: &[Tab]) -> &'a mut Vec<Tab> {
    let size = |part: &Part| {
        let was_there = part.contents.panes().concat().iter().any(|tab| !dropped.contains(tab));
        if was_there { part.share } else { 0.0 }
    };
    match arrangement {
        Arrangement::Pane(tabs) => tabs,
        Arrangement::Row(parts) | Arrangement::Column(parts) => {
            let largest = parts.iter_mut().max_by(|a, b| size(a).total_cmp(&size(b))).expect("no split is empty");
            main_pane(&mut largest.contents, dropped)
        }
    }
}
