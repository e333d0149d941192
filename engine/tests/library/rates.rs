use engine::evaluation::{Rate, Scores, rank_of};

#[test]
fn rates_are_as_counted_by_hand_and_a_tie_is_accepted() {
    let scores = Scores::new(vec![1.0, 2.0, 3.0, f32::INFINITY], vec![3.0, 4.0, 5.0, 6.0, 7.0]).unwrap();
    assert_eq!(
        [2.0, 3.0, f32::INFINITY].map(|threshold| scores.at(threshold)).map(|at| (at.fmr, at.fnmr)),
        [(0.0, 0.5), (0.2, 0.25), (1.0, 0.25)]
    );
    assert_eq!((scores.equal_error_rate(), scores.at_fmr(0.1).fnmr), (0.25, 0.5));
    assert!(Scores::new(vec![f32::NAN], vec![1.0]).is_none());
    assert_eq!(rank_of(&[1.0, 1.0, 2.0], 0), 2);
}

#[test]
fn the_interval_is_wilsons() {
    let Rate { low, high, .. } = Rate::new(1, 10);
    assert!((low - 0.017_876).abs() < 1e-5 && (high - 0.404_150).abs() < 1e-5);
}
