import numpy as np
import pytest
from scipy.spatial import distance as reference
from sklearn.decomposition import PCA

from lab.kit.retrieval import geometry

POINTS = np.random.RandomState(0).normal(size=(12, 30))


def test_a_right_triangle():
    assert geometry.length([3, 4]) == 5
    assert geometry.unit([3, 4]) == pytest.approx([0.6, 0.8])
    assert geometry.distance([3, 0], [0, 4]) == 5
    assert geometry.angle([3, 0], [0, 4]) == pytest.approx(90)
    assert geometry.angle([1, 1], [-2, -2]) == pytest.approx(180, abs=1e-5)


def test_distance_and_cosine_agree_with_scipy():
    for u, v in zip(POINTS, POINTS[1:], strict=False):
        assert geometry.distance(u, v) == pytest.approx(reference.euclidean(u, v))
        assert geometry.cosine(u, v) == pytest.approx(1 - reference.cosine(u, v))


def test_rounding_never_leaves_a_vector_without_an_angle_to_itself():
    assert [geometry.angle(v, v) for v in POINTS] == pytest.approx([0] * len(POINTS), abs=1e-5)


def test_pooling_leaves_padding_out():
    assert geometry.mean_pool([[1, 2], [3, 6], [100, 100]], [1, 1, 0]) == pytest.approx([2, 4])


def test_principal_components_agree_with_scikit_learn():
    places, shares = geometry.principal_components(POINTS)
    library = PCA(3).fit(POINTS)
    assert np.abs(places[:, :3]) == pytest.approx(np.abs(library.transform(POINTS)))
    assert shares[:3] == pytest.approx(library.explained_variance_ratio_)


def test_a_mirrored_cloud_gets_the_same_picture():
    first, second = (geometry.principal_components(sign * POINTS)[0] for sign in (1, -1))
    assert first[:, :2] == pytest.approx(second[:, :2])


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: geometry.cosine([0, 0], [1, 2]), "no direction"),
        (lambda: geometry.distance([1], [1, 2]), "one width"),
        (lambda: geometry.mean_pool([[1, 2]], [0]), "nothing to pool"),
    ],
)
def test_what_has_no_answer_is_refused(call, message):
    with pytest.raises(ValueError, match=message):
        call()
