package io.muster.policies.model;

import io.muster.policies.facts.Submission;

/** Tells the scheduler which parts a job's upload and inputs consist of. */
public interface FileCatalog {
    FileCatalog NONE = job -> JobFiles.NONE;

    /** Jobs with the same queue, upload and inputs have the same files. What cannot be found is left out. */
    JobFiles filesOf(Submission job);
}
