import { setTimeout as sleep } from 'node:timers/promises';
import { A2AAgent, Run, Skill, type SkillRun } from 'nest-a2a';
import { cityOf } from '../cities.js';

const FORECAST = ['Friday: sunny, 21 °C.', 'Saturday: showers, 17 °C.', 'Sunday: clear, 19 °C.'];

@A2AAgent({ id: 'weather', name: 'Weather', description: 'Gives made-up forecasts.' })
export class WeatherAgent {
  @Skill({
    description: "Streams a city's forecast for the weekend.",
    examples: ['What is the weather in Paris?'],
  })
  async *forecast(@Run() run: SkillRun): AsyncIterable<string> {
    yield `The weekend in ${await cityOf(run)}\n`;
    for (const day of FORECAST) {
      await sleep(150);
      yield `${day}\n`;
    }
  }
}
