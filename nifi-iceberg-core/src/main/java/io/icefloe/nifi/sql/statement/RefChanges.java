package io.icefloe.nifi.sql.statement;

import com.google.common.collect.ImmutableList;
import com.google.common.collect.Maps;
import io.icefloe.nifi.error.ErrorCode;
import io.icefloe.nifi.error.Fault;
import io.icefloe.nifi.filter.syntax.ScriptCursor;
import io.icefloe.nifi.sql.run.Step;
import io.icefloe.nifi.table.Branch;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import java.util.concurrent.TimeUnit;
import javax.annotation.Nullable;
import org.apache.commons.lang3.StringUtils;
import org.apache.iceberg.ManageSnapshots;
import org.apache.iceberg.Snapshot;
import org.apache.iceberg.SnapshotRef;
import org.apache.iceberg.Table;

/** The forms of ALTER TABLE that create, replace or drop a branch or a tag. */
final class RefChanges implements Alteration {
  /** The largest number in a retention. Even as days, it fits a count of milliseconds. */
  private static final long LONGEST = Integer.MAX_VALUE;

  private final boolean branch;
  private final boolean creates;
  private final boolean replaces;
  private final boolean ifMissing;
  private final String name;
  private @Nullable Long snapshotId;
  private @Nullable Long maxRefAge;
  private @Nullable Integer minSnapshots;
  private @Nullable Long maxSnapshotAge;

  /** Returns null if another form is next. */
  static @Nullable Alteration parse(Clauses clauses) {
    ScriptCursor in = clauses.in;
    for (String kind : ImmutableList.of("BRANCH", "TAG")) {
      boolean branch = kind.equals("BRANCH");
      for (String verb : ImmutableList.of("CREATE OR REPLACE", "CREATE", "REPLACE")) {
        if (in.accept(verb + " " + kind)) {
          return new RefChanges(in, branch, verb.startsWith("CREATE"), verb.endsWith("REPLACE"));
        }
      }
      if (in.accept("DROP " + kind)) {
        return drop(branch, in.accept("IF EXISTS"), in.name());
      }
    }
    return null;
  }

  private RefChanges(ScriptCursor in, boolean branch, boolean creates, boolean replaces) {
    this.branch = branch;
    this.creates = creates;
    this.replaces = replaces;
    this.ifMissing = !replaces && in.accept("IF NOT EXISTS");
    this.name = in.name();
    if (in.accept("AS OF VERSION")) {
      snapshotId = in.number(Long.MIN_VALUE, Long.MAX_VALUE);
    }
    if (in.accept("RETAIN")) {
      maxRefAge = millis(in.number(1, LONGEST), in);
    }
    if (branch && in.accept("WITH SNAPSHOT RETENTION")) {
      long number = in.number(1, LONGEST);
      if (!in.accept("SNAPSHOTS")) {
        maxSnapshotAge = millis(number, in);
      } else {
        minSnapshots = (int) number;
        maxSnapshotAge = in.atStatementEnd() ? null : (Long) millis(in.number(1, LONGEST), in);
      }
    }
  }

  private static long millis(long number, ScriptCursor in) {
    for (TimeUnit unit : ImmutableList.of(TimeUnit.DAYS, TimeUnit.HOURS, TimeUnit.MINUTES)) {
      if (in.acceptAny(unit.name(), StringUtils.chop(unit.name()))) {
        return unit.toMillis(number);
      }
    }
    throw in.error("expected DAYS, HOURS or MINUTES");
  }

  @Override
  public void apply(Table base, Step step) {
    step.report().put(kind(branch), name);
    boolean exists = base.refs().containsKey(name);
    if (exists || !creates) {
      require(base, name, branch);
    }
    if (exists && ifMissing) {
      return;
    } else if (exists && !replaces) {
      throw Fault.permanent(
          ErrorCode.ALREADY_EXISTS,
          "the "
              + kind(branch)
              + " "
              + name
              + " exists. Add IF NOT EXISTS, or write CREATE OR REPLACE.");
    }
    if (!exists && branch) {
      // This refuses a name that differs from another only in case.
      Branch.view(base, name);
    } else if (!exists && name.equals(SnapshotRef.MAIN_BRANCH)) {
      throw Fault.permanent(ErrorCode.BAD_STATEMENT, "main cannot be the name of a tag.");
    }
    if (branch && !exists && snapshotId == null && base.currentSnapshot() == null) {
      // A branch needs a snapshot, so on an empty table it gets an empty one, as in Spark.
      Branch.view(base, name).newFastAppend().commit();
    } else {
      point(base, name, branch, target(base));
    }
    ManageSnapshots retention = base.manageSnapshots();
    Optional.ofNullable(maxRefAge).ifPresent(age -> retention.setMaxRefAgeMs(name, age));
    Optional.ofNullable(minSnapshots).ifPresent(n -> retention.setMinSnapshotsToKeep(name, n));
    Optional.ofNullable(maxSnapshotAge).ifPresent(age -> retention.setMaxSnapshotAgeMs(name, age));
    retention.commit();
    step.report().put(Step.SNAPSHOT_ID, Long.toString(require(base, name, branch).snapshotId()));
  }

  private long target(Table base) {
    Snapshot snapshot = snapshotId == null ? base.currentSnapshot() : base.snapshot(snapshotId);
    if (snapshot == null) {
      throw Fault.permanent(
          ErrorCode.NOT_FOUND,
          snapshotId == null
              ? "main has no snapshot yet. Write to it first, or add AS OF VERSION."
              : "there is no snapshot "
                  + snapshotId
                  + ". To see the snapshots, add $snapshots to the table's name and read that with"
                  + " ScanIceberg.");
    }
    return snapshot.snapshotId();
  }

  /** Creates or moves a branch or tag. One that is moved keeps its retention. */
  static void point(Table base, String name, boolean branch, long snapshotId) {
    ManageSnapshots refs = base.manageSnapshots();
    if (base.refs().containsKey(name)) {
      (branch ? refs.replaceBranch(name, snapshotId) : refs.replaceTag(name, snapshotId)).commit();
    } else {
      (branch ? refs.createBranch(name, snapshotId) : refs.createTag(name, snapshotId)).commit();
    }
  }

  private static Alteration drop(boolean branch, boolean ifExists, String name) {
    return (base, step) -> {
      step.report().put(kind(branch), name);
      if (!ifExists || base.refs().containsKey(name)) {
        require(base, name, branch);
        ManageSnapshots refs = base.manageSnapshots();
        (branch ? refs.removeBranch(name) : refs.removeTag(name)).commit();
      }
    };
  }

  /** Returns the branch or the tag of this name, or throws. */
  static SnapshotRef require(Table table, String name, boolean branch) {
    SnapshotRef ref = table.refs().get(name);
    if (ref == null) {
      Set<String> others =
          new TreeSet<>(Maps.filterValues(table.refs(), r -> r.isBranch() == branch).keySet());
      throw Fault.permanent(
          ErrorCode.NOT_FOUND,
          String.format(
              "the table has no %s %s. It has %s.",
              kind(branch), name, others.isEmpty() ? "none" : String.join(", ", others)));
    }
    if (ref.isBranch() != branch) {
      throw Fault.permanent(
          ErrorCode.BAD_STATEMENT,
          name + " is a " + kind(!branch) + ", not a " + kind(branch) + ".");
    }
    return ref;
  }

  static String kind(boolean branch) {
    return branch ? "branch" : "tag";
  }
}
