package csgrid.cloud.files.pattern;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import csgrid.cloud.files.TreePath;
import java.util.List;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class PathPatternsTest {
  @ParameterizedTest
  @CsvSource({
    "d, d/e/f, true",
    "./d/, d, true",
    "d, d2, false",
    "., any, true",
    "*.txt, a.txt, true",
    "*.txt, d/a.txt, false",
    "**/*.txt, d/e/a.txt, true",
    "d/*, d, false",
    "d/.*, d/.git/HEAD, true",
    "d/..*, d/..x, true",
    "a[1].txt, a[1].txt, true",
    "a[!1].txt, a1.txt, false"
  })
  void aPatternCoversWhatItMatchesAndAllBelow(String text, String path, boolean covers) {
    PathPattern pattern = PathPattern.of(text);

    assertThat(PathPatterns.of(List.of(text)).matches(TreePath.of(path))).isEqualTo(covers);
    if (covers) {
      assertThat(pattern.lowest()).isLessThanOrEqualTo(TreePath.of(path));
      assertThat(pattern.isInRange(TreePath.of(path))).isTrue();
    }
  }

  @ParameterizedTest
  @CsvSource({"d, d/f, true", "d, e, false", "d/*.a, d, true", "d/*, e/*, false", "d/*, */f, true"})
  void overlapsAreNeverMissed(String one, String other, boolean overlaps) {
    assertThat(PathPattern.of(one).mayOverlap(PathPattern.of(other))).isEqualTo(overlaps);
    assertThat(PathPattern.of(other).mayOverlap(PathPattern.of(one))).isEqualTo(overlaps);
  }

  @ParameterizedTest
  @ValueSource(strings = {"/etc", "../up"})
  void aPathOutsideTheProjectIsRefused(String text) {
    assertThatThrownBy(() -> PathPattern.of(text)).hasMessageContaining(text);
  }
}
