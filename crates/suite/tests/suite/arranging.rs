//! Moving and duplicating the items of a list.

use rehearsal_suite::{Edit, EditError, apply};

use crate::edits::check;

fn moving(from: usize, to: usize) -> Edit {
    Edit::Move { path: vec!["a".into()], from, to }
}

fn duplicating(index: usize) -> Edit {
    Edit::Duplicate { path: vec!["a".into()], index }
}

#[test]
fn a_moved_item_keeps_its_text_and_its_comments() {
    let one =
        "  # about é\n  - name:   'é' # beside\n    text: |\n      x\n\n      y\n    # beneath\n";
    let two = "# about b\n  - { b: \"3\" }\n";
    let three = "  - c\n";
    let file = |[first, second, third]: [&str; 3]| {
        format!("a: # all\n  # heading\n\n{first}\n{second}{third}# about z\nz: 1\n")
    };
    let before = file([one, two, three]);
    check(&before, moving(0, 2), &file([two, three, one]));
    check(&before, moving(2, 0), &file([three, one, two]));
    check(&before, moving(1, 0), &file([two, one, three]));
    check(&before, moving(1, 1), &before);
}

#[test]
fn items_move_in_every_layout() {
    check("a:\n- b # 1\n-\n- c", moving(0, 2), "a:\n-\n- c\n- b # 1");
    check("a:\n- b # 1\n- 'b' # 2\n", moving(0, 1), "a:\n- 'b' # 2\n- b # 1\n");
    check("a: [ 'b',{c: d} , e ] # f\n", moving(0, 2), "a: [ {c: d},e , 'b' ] # f\n");
    check(
        "a: [\n  # 1\n  b, # 2\n  c # 3\n]\n",
        moving(0, 1),
        "a: [\n  c, # 3\n  # 1\n  b # 2\n]\n",
    );
    let inner = Edit::Move { path: vec!["a".into(), 0.into()], from: 1, to: 0 };
    check("a:\n- - b\n  # 1\n  - c\n", inner, "a:\n- # 1\n  - c\n  - b\n");
}

#[test]
fn a_duplicate_is_written_as_its_original_is() {
    let item = "  - b: '3' # 2\n    c: 3\n";
    check(
        &format!("a:\n  # 1\n{item}  - d\n"),
        duplicating(0),
        &format!("a:\n  # 1\n{item}{item}  - d\n"),
    );
    check("a: ['b', c]\n", duplicating(0), "a: ['b', 'b', c]\n");
    check("a: [\n  b, # 1\n  c # 2\n]\n", duplicating(0), "a: [\n  b, # 1\n  b, # 1\n  c # 2\n]\n");
    check("a: [\n  b, # 1\n  c # 2\n]\n", duplicating(1), "a: [\n  b, # 1\n  c, # 2\n  c # 2\n]\n");
    check("a: b\n", duplicating(0), "a:\n  - b\n  - b\n");
}

#[test]
fn anchors_go_with_their_items_or_the_edit_is_refused() {
    let block = "a:\n- b: &x 1\n- c\n- d: *x\n";
    check(block, moving(0, 1), "a:\n- c\n- b: &x 1\n- d: *x\n");
    check(block, duplicating(2), "a:\n- b: &x 1\n- c\n- d: *x\n- d: *x\n");
    check("a: [&x b, c, *x]\n", moving(0, 1), "a: [c, &x b, *x]\n");
    check("b: &x [1, 2]\na: *x\n", moving(0, 1), "b: &x [1, 2]\na:\n  - 2\n  - 1\n");
    for (text, edit) in [
        (block, moving(2, 0)),
        (block, moving(0, 2)),
        (block, duplicating(0)),
        ("a:\n- &x 1\n- &x 2\nb: *x\n", moving(0, 1)),
        ("a: &x [1, 2]\nb: *x\n", moving(0, 1)),
    ] {
        assert_eq!(apply(text, &edit), Err(EditError::Anchored), "{text}");
    }
}

#[test]
fn an_item_that_is_not_there_is_an_error() {
    for edit in [moving(2, 0), moving(0, 2), duplicating(2)] {
        for text in ["a: [b, c]\n", "a: b\n", "b: c\n"] {
            assert!(matches!(apply(text, &edit), Err(EditError::Path(_))), "{text}");
        }
    }
}
