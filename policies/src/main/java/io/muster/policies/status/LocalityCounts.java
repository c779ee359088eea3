package io.muster.policies.status;

/**
 * What a pool's {@code locality} has done under this leader.
 *
 * @param hitBytes of the started tasks' files, what their workers were known to hold
 * @param missBytes the rest of those files
 * @param waits how many attempts started after a wait for workers that held their files
 * @param waitTime the sum of those waits
 */
public record LocalityCounts(long hitBytes, long missBytes, long waits, long waitTime) {
    public static final LocalityCounts NONE = new LocalityCounts(0, 0, 0, 0);

    public LocalityCounts plus(LocalityCounts more) {
        return new LocalityCounts(
                hitBytes + more.hitBytes, missBytes + more.missBytes, waits + more.waits, waitTime + more.waitTime);
    }
}
