import { Refusal } from '../domain/refusal.ts';
import { ReviewReader } from './review.ts';
import { lastLines } from './review/last-lines.ts';
import type { ReviewSnapshot, StoryReview } from './review/types.ts';

// The file is meant to be sent to others.
const LOG_LINES = 500;
const IMAGE_BYTES = 20_000_000;

/** All that the review page shows of the current or last run, or of the one whose id starts with `runId`. */
export async function readReviewSnapshot(dir: string, runId?: string): Promise<ReviewSnapshot> {
  const reader = new ReviewReader(dir, runId);
  const report = await reader.report();
  const overview = await reader.overview();
  const stories: ReviewSnapshot['stories'] = [];
  for await (const { review, log } of reader.stories(overview.stories.map(({ id }) => id)))
    stories.push({ review, log: lastLines(log, LOG_LINES) });
  const reviews = stories.map(({ review }) => review);
  const [timeline, stats, images] = await Promise.all([
    reader.timeline(),
    reader.stats(),
    imagesOf(reader, reviews),
  ]);
  return { takenAt: Date.now(), overview, report, timeline, stats, stories, images };
}

async function imagesOf(reader: ReviewReader, reviews: StoryReview[]): Promise<Record<string, string>> {
  const artefacts = reviews.flatMap(({ works }) =>
    works.flatMap(({ checks }) => checks.flatMap((check) => check.artefacts)),
  );
  const images: Record<string, string> = {};
  let room = IMAGE_BYTES;
  for (const id of new Set(artefacts.flatMap(({ id, isImage }) => (isImage ? id : [])))) {
    const image = await reader.artefact(id).catch((error: unknown) => {
      if (!(error instanceof Refusal)) throw error;
    });
    if (!image || image.bytes.length > room) continue;
    room -= image.bytes.length;
    images[id] = `data:${image.type};base64,${image.bytes.toString('base64')}`;
  }
  return images;
}
